// The built package on Node's WebGPU.

import assert from "node:assert/strict";
import { create, globals } from "webgpu";
import { attach } from "../../js/dist/index.js";
import { Program } from "./program.js";

Object.assign(globalThis, globals);

/** Dawn goes away with the last reference to one of these, even under a live device. */
const instances = [];
const newGpu = () => instances[instances.push(create([])) - 1];

export const plain = (describe) => Program.open(newGpu(), describe);

/** A program with `dbg`, and with `read`, which also checks that WebGPU has raised no error. */
export async function attached(settings = "", describe = undefined) {
  const gpu = newGpu();
  const dbg = await attach(gpu, `log_size=4MiB ${settings}`);
  const program = await Program.open(gpu, describe);
  program.device.pushErrorScope("validation");
  const read = async () => {
    const log = await dbg.read();
    assert.equal((await program.device.popErrorScope())?.message, undefined);
    program.device.pushErrorScope("validation");
    return log;
  };
  dbg.poll();
  return Object.assign(program, { gpu, dbg, read });
}

export const messages = (log) => log.records.map((record) => record.message);

/** Each record as `number of its dispatch or draw/message`. */
export const placed = (log) => log.records.map((record) => `${record.dispatch ?? record.draw}/${record.message}`);
