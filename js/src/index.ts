// `console.log`, asserts, hang detection, timing and memory for WGSL shaders on WebGPU.

import { Debugger } from "./debugger.js";
import { patchAdapter } from "./device.js";
import { watchFrames } from "./frames.js";
import * as engine from "./generated/engine.js";
import { nodeProcess } from "./node.js";
import { patch } from "./patch.js";
import { endAtExit, Session } from "./session.js";
import type { Instrumented } from "./types.js";
import { loadEngine } from "./wasm.js";

export type { Debugger } from "./debugger.js";
export { type Log, ReadError } from "./log.js";
export type * from "./types.js";

const attached = new WeakMap<GPU, Promise<[Session, Debugger]>>();

function start(gpu: GPU): Promise<[Session, Debugger]> {
  const ready = loadEngine().then(() => {
    const session = new Session(gpu);
    endAtExit(session);
    watchFrames(() => {
      session.endFrame();
    });
    return session;
  });
  patch(gpu, "requestAdapter", (raw) => async function (...args) {
    const adapter = await raw.apply(this, args);
    // If the debugger could not be loaded, `attach` has said so, and the page runs without it.
    const session = await ready.catch(() => undefined);
    if (adapter && session) patchAdapter(adapter, session);
    return adapter;
  });
  return ready.then((session) => [session, new Debugger(session)]);
}

/**
 * Sees every shader, pass and allocation on the adapters that are requested from `gpu` from now on.
 *
 * `settings` are those of `WGSL_DBG`, such as `"check=all pixel=40,30"`, and `overlay`. Under Node, that variable
 * applies on top of them. Attaching twice is attaching once, with the settings of both calls.
 */
export async function attach(gpu: GPU, settings = ""): Promise<Debugger> {
  if (!(gpu as GPU | undefined)) throw new TypeError("there is no WebGPU here: it needs a recent browser, and HTTPS or localhost");
  const starting = attached.get(gpu) ?? start(gpu);
  attached.set(gpu, starting);
  const [session, dbg] = await starting;
  const words = `${settings} ${nodeProcess?.env.WGSL_DBG ?? ""}`.split(/\s+/).filter(Boolean);
  session.engine.apply(words.filter((word) => word !== "overlay"));
  if (words.includes("overlay")) dbg.overlay();
  return dbg;
}

/** Rewrites a shader so that it logs, with no GPU. It throws an error that shows any mistake in its line. */
export async function instrument(source: string, settings = "", name = "shader.wgsl"): Promise<Instrumented> {
  await loadEngine();
  return JSON.parse(engine.instrument(name, source, settings)) as Instrumented;
}
