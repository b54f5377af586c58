// Times a million messages under Node, from encoding to the last message: ours, and TypeGPU's `console.log`.

import assert from "node:assert/strict";
import typegpu from "unplugin-typegpu/vite";
import { build } from "vite";
import { create, globals } from "webgpu";
import { attach } from "wgsl-dbg";
import { Program } from "./program.js";

const COUNT = 1 << 20;
const ROUNDS = 3;

Object.assign(globalThis, globals);
const instances = [create([]), create([])];
const dbg = await attach(instances[0]);
const [ours, theirs] = await Promise.all(instances.map((gpu) => Program.open(gpu)));

const pipeline = ours.compute(`@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  console.log("hello", id.x, -i32(id.x), f32(id.x) * 0.5);
}`);
const read = () => (ours.dispatch(pipeline, [COUNT / 256, 1]), dbg.read());

await build({ logLevel: "error", plugins: [typegpu()], build: { ssr: "million-typegpu.js", outDir: "peer" } });
const dispatch = (await import("./peer/million-typegpu.js")).prepare(theirs.device, COUNT);

let seen = 0;
let done;

/** Its messages go to a `console.log` that only counts. It keeps the one that it finds at its first dispatch. */
async function peer() {
  const { log } = console;
  console.log = () => ++seen % COUNT === 0 && done();
  await new Promise((resolve) => {
    done = resolve;
    dispatch();
  });
  console.log = log;
}

const cases = {
  "TypeGPU, to a console that only counts": peer,
  "ordered records, the last one made": async () => assert.equal((await read()).records.at(-1).values[0], COUNT - 1),
  "ordered text in a string": async () => assert.ok(`${await read()}`.endsWith(`${(COUNT - 1) / 2}\n`)),
  "every record made into an object": async () => assert.equal((await read()).records.filter(({ line }) => line === 2).length, COUNT),
};
const times = Object.keys(cases).map(() => []);
for (let round = 0; round <= ROUNDS; round++) {
  for (const [index, run] of Object.values(cases).entries()) {
    // No case should pay for the garbage of the one before.
    globalThis.gc();
    await new Promise((later) => setTimeout(later, 50));
    const begun = performance.now();
    await run();
    if (round > 0) times[index].push(performance.now() - begun);
  }
}
const medians = times.map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
Object.keys(cases).forEach((name, index) => console.log(`${name}: ${medians[index].toFixed(0)} ms, ${(medians[0] / medians[index]).toFixed(1)}x`));
process.exit(0);
