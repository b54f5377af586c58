// The fixtures give the same records here as in the native program.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { instrument } from "../../js/dist/index.js";
import { comparable, fixtures, native } from "../page/native.js";
import { attached } from "./dawn.js";
import { kernel } from "./program.js";

/** WGSL that only one of the two hosts has, and a log too large to compare. */
const LEFT_OUT = ["check/halves.wgsl", "print/wide.wgsl", "browser/million.wgsl"];
/** The settings of those that have no `//!` line. */
const HEADERS = {
  "browser/bounds.wgsl": "check=bounds",
  "browser/flood.wgsl": "dispatch=2",
  "browser/fragment.wgsl": "draw=3",
  "browser/neighbours.wgsl": "check=all",
  "browser/runaway.wgsl": "loop_budget=1000",
};

const files = ["print", "check", "hang", "browser"].flatMap((folder) => readdirSync(fixtures + folder).map((name) => `${folder}/${name}`));

for (const file of files.filter((file) => !LEFT_OUT.includes(file))) {
  test(file, async () => {
    const source = readFileSync(fixtures + file, "utf8");
    const words = (source.match(/^\/\/!(.*)/)?.[1] ?? HEADERS[file] ?? "").split(" ");
    const work = Object.fromEntries(words.filter((word) => /^(dispatch|draw)=/.test(word)).map((word) => word.split("=")));
    // Which prints a full log keeps, and their order, is up to the GPU.
    const settings = words.filter((word) => !/^(dispatch=|draw=|vertex_writes|log_size=)/.test(word)).join(" ");
    const [draw, x, y] = [Boolean(work.draw), Number(work.dispatch ?? (work.draw ? 2 : 1)), work.draw ? 2 : 1];

    const gpu = await attached(settings, (adapter) => ({ requiredFeatures: [...adapter.features] }));
    const pipeline = draw ? gpu.render(source, "auto", file) : gpu.compute(source, "auto", file);
    const resources = (await instrument(source)).entryPoints.flatMap((entry) => entry.resources);
    const resource = ({ name, kind, size, stride }) =>
      kind === "other"
        ? gpu.device.createTexture({ size: [16, 16], format: "rgba8unorm", usage: GPUTextureUsage.TEXTURE_BINDING | (name === "canvas" ? GPUTextureUsage.STORAGE_BINDING : 0) }).createView()
        : { buffer: gpu.buffer(Array((size + 1023 * stride) / 4).fill(0)) };
    const entries = resources.map((found) => ({ binding: found.binding, resource: resource(found) }));
    const commands = (pass) => {
      pass.setPipeline(pipeline);
      if (entries.length > 0) pass.setBindGroup(0, gpu.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      return draw ? pass.draw(3) : pass.dispatchWorkgroups(x);
    };
    if (draw) gpu.draw(commands, [x, y]);
    else gpu.run(commands);

    const expected = native({ file, settings, draw, x, y }).filter(({ stage }) => stage !== "vertex");
    assert.deepEqual((await gpu.read()).records.map(comparable), expected);
  });
}

test("WGSL that only browsers take prints, with checks on", async () => {
  const gpu = await attached("check=all", (adapter) => ({ requiredFeatures: [...adapter.features] }));
  const pipeline = (name) => gpu.compute(readFileSync(`${fixtures}beyond_naga/${name}`, "utf8"), "auto", name);
  gpu.dispatch(pipeline("constants.wgsl"), [1, 1], gpu.buffer([0, 1]));
  gpu.dispatch(pipeline("pointers.wgsl"), [1, 1], gpu.buffer([1, 1, 1, 1]), gpu.buffer([1, 1, 1, 1]));
  gpu.dispatch(pipeline("stages.wgsl"), [1, 1], gpu.buffer([7]));
  const { records, notes } = await gpu.read();
  const found = new Set(records.filter(({ kind }) => kind !== "dropped").map(({ shader, kind }) => `${shader} ${kind}`));
  assert.deepEqual([...found], ["constants.wgsl log", "constants.wgsl nan", "pointers.wgsl log", "pointers.wgsl race", "stages.wgsl log"]);
  assert.deepEqual(notes.filter((note) => !note.includes("muted in the vertex stage")), []);
});

test("a race is found", async () => {
  const gpu = await attached("check=races");
  const source = `@group(0) @binding(0) var<storage, read_write> total: u32;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) at: u32) { total += at; }`;
  gpu.dispatch(gpu.compute(source), [2, 1], gpu.buffer([0]));
  assert.ok((await gpu.read()).records.some(({ kind }) => kind === "race"));
});

test("a binding that ends inside an element is found", async () => {
  const gpu = await attached("check=input");
  const pipeline = gpu.compute(`@group(0) @binding(0) var<storage, read_write> points: array<vec4u>; ${kernel("points[0].x = 1u;")}`);
  gpu.dispatch(pipeline, [1, 1], { buffer: gpu.buffer(Array(9).fill(0)), size: 32 });
  assert.equal((await gpu.read()).records.length, 0);
  gpu.dispatch(pipeline, [1, 1], gpu.buffer(Array(9).fill(0)));
  assert.match((await gpu.read()).records[0].message, /36/);
});
