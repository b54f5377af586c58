// Render bundles.
//
// A draw's slot is good for one execution, so a bundle cannot hold it. The commands are kept, and those of a bundle
// that logs are replayed onto each pass that executes it. The browser builds the bundle all the same, so that it
// reports the page's mistakes as usual.

import { Binder, binders, COMMANDS, dynamicOffsets, patchCommands, type Methods } from "./binder.js";
import type { Driver } from "./driver.js";
import { patch, patchClassOf } from "./patch.js";
import { pipelines, type Pipeline } from "./pipelines.js";

const SETTERS = ["setPipeline", "setBindGroup", "setIndexBuffer", "setVertexBuffer", "setImmediates"];

interface Bundle {
  /** Kept only if it logs, once it is finished. */
  commands: [method: string, args: unknown[]][];
  pipelines: Set<Pipeline>;
  draws: number;
}

/** By the encoder while it is open, and then by the bundle. */
const bundles = new WeakMap<object, Bundle>();

/** The arguments of a command, safe from later changes to the page's arrays. */
function copied(method: string, args: unknown[]): unknown[] {
  if (method === "setBindGroup") return [args[0], args[1], dynamicOffsets(args)];
  return method === "setImmediates" ? structuredClone(args) : args;
}

function patchBundleEncoder(prototype: GPURenderBundleEncoder): void {
  patchCommands(prototype);
  for (const method of [...SETTERS, ...COMMANDS]) {
    const isDraw = COMMANDS.includes(method);
    patch(prototype as unknown as Methods, method, (raw) => function (...args) {
      raw.apply(this, args);
      const bundle = bundles.get(this);
      if (!bundle) return;
      bundle.commands.push([method, copied(method, args)]);
      if (isDraw) bundle.draws++;
      const pipeline = method === "setPipeline" && pipelines.get(args[0] as GPURenderPipeline);
      if (pipeline) bundle.pipelines.add(pipeline);
    });
  }
  patch(prototype, "finish", (raw) => function (...args) {
    const [finished, bundle] = [raw.apply(this, args), bundles.get(this)];
    const logs = bundle && [...bundle.pipelines].some((pipeline) => pipeline.access);
    if (bundle) bundles.set(finished, logs ? bundle : { ...bundle, commands: [] });
    return finished;
  });
}

export function patchBundles(driver: Driver): void {
  patch(driver.device, "createRenderBundleEncoder", (raw) => function (descriptor) {
    const encoder = raw.call(this, descriptor);
    patchClassOf(encoder, patchBundleEncoder);
    binders.set(encoder, new Binder(driver, encoder));
    bundles.set(encoder, { commands: [], pipelines: new Set(), draws: 0 });
    return encoder;
  });
}

export function patchExecuteBundles(prototype: GPURenderPassEncoder): void {
  patch(prototype, "executeBundles", (raw) => function (given) {
    const binder = binders.get(this);
    if (!binder) {
      raw.call(this, given);
      return;
    }
    // Even an empty list resets the pass's state, which a replay needs on both sides.
    const asTheyAre: GPURenderBundle[] = [];
    for (const finished of given) {
      const bundle = bundles.get(finished);
      if (bundle && bundle.commands.length > 0) {
        raw.call(this, asTheyAre.splice(0));
        binder.reset();
        for (const [method, args] of bundle.commands) (this as unknown as Methods)[method]?.(...args);
      } else {
        asTheyAre.push(finished);
        bundle?.pipelines.forEach((pipeline) => {
          binder.setPipeline(pipeline);
        });
        // Its draws count, so that later ones keep their numbers.
        binder.skip(bundle?.draws ?? 0);
      }
    }
    raw.call(this, asTheyAre);
    binder.reset();
  });
}
