// A page's errors are what they would be without us, and point at its own text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attach, instrument } from "../../js/dist/index.js";
import { attached, messages, plain } from "./dawn.js";
import { COVER, kernel } from "./program.js";

const [gpu, without] = [await attached(), await plain()];
const body = (statements) => `@compute @workgroup_size(1) fn main() {\n  ${statements}\n}`;

async function compile(program, source) {
  let module;
  const error = await program.errorOf(() => (module = program.module(source)));
  const places = (await module.getCompilationInfo()).messages.map(({ lineNum, linePos, offset }) => [lineNum, linePos, offset]);
  return { module, error, places: places.map((place) => place.map(Number)) };
}

test("a mistake in plain WGSL gives the browser's own error, and no warning", async () => {
  const source = body("loop { let a = missing; }");
  const [ours, theirs] = [await compile(gpu, source), await compile(without, source)];
  assert.match(ours.error, /missing/);
  assert.deepEqual([ours.error, ours.places, (await gpu.read()).notes], [theirs.error, theirs.places, []]);
});

test("a mistake beside a print is at its own line and column", async () => {
  const source = body("console.log('é', 1); let a = missing;");
  const { error, places } = await compile(gpu, source);
  assert.match(error, /:2:32 error: unresolved value 'missing'/);
  assert.deepEqual([places, (await gpu.read()).notes], [[[2, 32, source.indexOf("missing")]], []]);
});

test("a mistake in a debug call is an error at that call", async () => {
  for (const [call, word] of [["console.log('😀', missing);", "missing"], ["console.lgo(1);", "lgo"]]) {
    const source = body(call);
    const { error, places } = await compile(gpu, source);
    assert.match(error, new RegExp(`:2:\\d+ error.*${word}`, "s"));
    assert.equal(places[0][0], 2);
    assert.ok(places[0][2] >= source.indexOf("console") && places[0][2] <= source.indexOf(word), `${places}`);
  }
});

test("a shader that only the browser refuses gives one error, in the page's text, and does not run", async () => {
  const nonUniform = `@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    console.log("x"); if i == 0u { workgroupBarrier(); } }`;
  for (const source of [body("var i = 0; loop { i++; }"), nonUniform]) {
    const { module, error, places } = await compile(gpu, source);
    assert.ok(places[0][0] === 2 && !error.includes("_dbg"), error);
    const descriptor = { layout: "auto", compute: { module } };
    const later = await gpu.errorOf(() => gpu.device.createComputePipeline(descriptor));
    assert.match(later, /Invalid ShaderModule "test.wgsl"/);
    await assert.rejects(gpu.device.createComputePipelineAsync(descriptor));
    assert.deepEqual((await gpu.read()).notes, []);
  }
});

test("a mistake in a pipeline or a pass reaches the page's scope, and leaves the log usable", async () => {
  const source = `@group(0) @binding(0) var<storage> n: u32; ${kernel("console.log(n);")}`;
  assert.match(await gpu.errorOf(() => gpu.compute(source, gpu.layout())), /binding/i);
  const pipeline = gpu.compute(source);
  assert.match(await gpu.errorOf(() => gpu.dispatch(pipeline)), /No bind group set at group index 0/);
  gpu.dispatch(pipeline, [1, 1], gpu.buffer([5]));
  assert.deepEqual(messages(await gpu.read()), ["5"]);
});

test("a shader that we cannot read runs without its debug calls, with one warning", async () => {
  const past = Array(260).fill("n").join(" + ");
  const source = `@group(0) @binding(0) var<storage, read_write> n: u32; ${kernel(`console.log("lost"); n = ${past};`)}`;
  const buffer = gpu.buffer([0]);
  gpu.device.queue.writeBuffer(buffer, 0, Uint32Array.of(1));
  gpu.module(source, "long.wgsl");
  gpu.dispatch(gpu.compute(source, "auto", "long.wgsl"), [1, 1], buffer);
  const log = await gpu.read();
  assert.deepEqual([log.records, log.notes.length, await gpu.download(buffer)], [[], 1, [260]]);
  assert.match(log.notes[0], /^long.wgsl runs without prints, guards or checks: line 1: too many operators/);
});

test("guards and checks that a vertex shader cannot have are warned of", async () => {
  const checked = await attached("check=bounds");
  const vertex = COVER.replace("return", "var corners = array(0.0, 1.0); let z = corners[i]; return");
  checked.draw(() => checked.render(`${vertex} @fragment fn paint() -> @location(0) vec4f { return vec4f(); }`));
  assert.match((await checked.read()).notes.join(), /vertex/);
});

test("bad settings, and no WebGPU, are errors that say so", async () => {
  await assert.rejects(attach(gpu.gpu, "pixle=1,2"), /unknown setting `pixle`.*pixel/);
  assert.throws(() => gpu.dbg.set("level", "loud"), /debug, info, warn or error/);
  await assert.rejects(attach(undefined), /no WebGPU/);
  await assert.rejects(instrument(body("console.log(missing);"), "", "a.wgsl"), /a.wgsl:2:15/);
});

test("instrument gives plain WGSL that WebGPU takes, and what it binds", async () => {
  const source = `@group(0) @binding(2) var<storage> data: array<vec3f>; ${kernel("console.log(data[0]);")}`;
  const { wgsl, binding, entryPoints } = await instrument(source);
  assert.equal((await compile(without, wgsl)).error, undefined);
  assert.deepEqual(binding, { group: 1, binding: 0 });
  const resources = [{ name: "data", group: 0, binding: 2, kind: "storage", size: 16, stride: 16 }];
  assert.deepEqual(entryPoints, [{ name: "main", stage: "compute", logs: true, resources }]);
});
