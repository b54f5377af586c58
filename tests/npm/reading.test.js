// Reads, callbacks, filters, timing, memory and reports; and what happens when Node exits.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { attach } from "../../js/dist/index.js";
import { attached, messages } from "./dawn.js";
import { FORMAT, kernel } from "./program.js";

const folder = mkdtempSync(join(tmpdir(), "wgsl-dbg-"));
after(() => rmSync(folder, { recursive: true }));

test("records are the objects of JSON lines, each read once", async () => {
  const gpu = await attached();
  gpu.dispatch(gpu.compute(`struct Hit { id: u32, at: vec2f } ${kernel("console.warn('hit', Hit(id.x, vec2(0.5)));")}`), [2, 1]);
  const log = await gpu.read();
  assert.deepEqual(log.records.map(({ level, invocation, values }) => [level, invocation, values]), [
    ["warn", [0, 0, 0], [{ id: 0, at: [0.5, 0.5] }]],
    ["warn", [1, 0, 0], [{ id: 1, at: [0.5, 0.5] }]],
  ]);
  assert.deepEqual(log.records, (await log.format("jsonl")).trim().split("\n").map((line) => JSON.parse(line)));
  assert.match(`${log}`, /test.wgsl:1 \[1,0,0\] warn: hit Hit \{ id: 1/);
  log.ensureOk();
  assert.deepEqual((await gpu.read()).records, []);
});

test("a long log is an array too, with its dropped counts at the end", async () => {
  const gpu = await attached("log_size=128KiB");
  const pipeline = gpu.compute(kernel("console.log(id.x);"));
  gpu.run((pass) => (pass.setPipeline(pipeline), [1500, 1, 9000].forEach((count) => pass.dispatchWorkgroups(count))));
  const log = await gpu.read();
  const { records } = log;
  assert.ok(Array.isArray(records) && records.length > 5000);
  assert.deepEqual([records[1499].values, records[1500].dispatch, records.at(-1).kind], [[1499], 1, "dropped"]);
  assert.equal(records.reduce((sum, record) => sum + (record.count ?? 1), 0), 10_501);
  assert.deepEqual([...records], (await log.format("jsonl")).trim().split("\n").map((line) => JSON.parse(line)));
});

test("each pass has its own failures, and a read that saw no pass is not ok", async () => {
  const gpu = await attached();
  assert.throws(((log) => () => log.ensureOk())(await gpu.read()), /no pass was ever seen/);
  const pipeline = gpu.compute(kernel("console.assert(false);"));
  [100, 0, 30].forEach((count) => gpu.dispatch(pipeline, [count, 1]));
  const log = await gpu.read();
  const of = (pass) => log.records.filter((record) => record.pass === pass).reduce((sum, record) => sum + (record.count ?? 1), 0);
  assert.deepEqual([0, 1, 2].map(of), [100, 0, 30]);
  assert.throws(() => log.ensureOk(), /130 failures/);
  assert.equal(gpu.dbg.summary().failures, 130);
});

test("filters change with no new pipeline, attaching twice is attaching once, and detaching stops the work", async () => {
  const gpu = await attached("invocation=1");
  const pipeline = gpu.compute(kernel("console.log(id.x);"));
  assert.equal(await attach(gpu.gpu), gpu.dbg);
  for (const change of [() => {}, () => gpu.dbg.set("invocation", 2), () => gpu.dbg.clearFilters(), () => gpu.dbg.detach()]) {
    change();
    gpu.dispatch(pipeline, [3, 1]);
  }
  gpu.dispatch(gpu.compute(kernel("console.log('later');")));
  assert.deepEqual(messages(await gpu.read()), ["1", "2", "0", "1", "2"]);
});

test("a callback gets what no read has asked for, and may read", async () => {
  const gpu = await attached();
  const pipeline = gpu.compute(kernel("console.log(id.x);"));
  const arrived = new Promise((resolve) => gpu.dbg.onLog(resolve));
  gpu.dispatch(pipeline, [2, 1]);
  assert.deepEqual(messages(await arrived), ["0", "1"]);
  gpu.dispatch(pipeline);
  assert.deepEqual(messages(await gpu.read()), ["0"]);
});

test("destroying the device at once loses nothing", async () => {
  const gpu = await attached();
  gpu.dispatch(gpu.compute(kernel("console.log(id.x);")), [5000, 1]);
  gpu.device.destroy();
  assert.equal((await gpu.device.lost).reason, "destroyed");
  assert.equal((await gpu.dbg.read()).records.length, 5000);
});

test("passes are timed, frames are counted, and memory is listed", async () => {
  const gpu = await attached();
  const pipeline = gpu.compute(kernel("var x = id.x; for (var i = 0u; i < 2000000u; i++) { x = x * x + i; } console.log(x);"));
  const leaked = [];
  for (let frame = 0; frame < 12; frame++) {
    leaked.push(gpu.buffer([1, 2], "particles"));
    gpu.buffer([0], "scratch").destroy();
    gpu.run((pass) => (pass.setPipeline(pipeline), pass.dispatchWorkgroups(1)), "spin");
    gpu.dbg.endFrame();
  }
  const { passes } = await gpu.read();
  assert.deepEqual(passes.map(({ frame, gpu_ns }) => [frame, gpu_ns > 100_000]), leaked.map((_, frame) => [frame, true]));
  const { frames, passes: [spin], memory } = gpu.dbg.summary();
  assert.deepEqual([frames.time.count, spin.label, spin.gpu.count, memory.buffer_bytes], [11, "spin", 12, 96]);
  assert.deepEqual(gpu.dbg.memory().leaks.map(({ label, count }) => [label, count]), [["particles", 12]]);
});

test("a texture's size follows from its format", async () => {
  const gpu = await attached("", () => ({ requiredFeatures: ["texture-compression-bc"] }));
  const sizes = { [FORMAT]: 256, r16float: 128, "bgra8unorm-srgb": 256, rgba32float: 1024, rg11b10ufloat: 256, depth16unorm: 128, "depth24plus-stencil8": 256, "bc1-rgba-unorm": 32, "bc7-rgba-unorm": 64 };
  const textures = Object.keys(sizes).map((format) => gpu.device.createTexture({ label: format, size: [8, 8], format, usage: GPUTextureUsage.TEXTURE_BINDING }));
  gpu.draw(() => {});
  const listed = gpu.dbg.memory().allocations.filter(({ category }) => category === "sampled_texture");
  assert.deepEqual(Object.fromEntries(listed.map(({ label, bytes }) => [label, bytes])), sizes);
  textures.forEach((texture) => texture.destroy());
  assert.equal(gpu.dbg.memory().totals.texture_bytes, 4);
});

test("one call gives the page, or a capture that the program opens", async () => {
  const gpu = await attached();
  const pipeline = gpu.compute(kernel("console.log('kept', id.x);"));
  gpu.dispatch(pipeline);
  const read = `${await gpu.read()}`;
  gpu.dispatch(pipeline, [2, 1]);
  assert.match(await gpu.dbg.report(), /^<!doctype html>/i);
  writeFileSync(join(folder, "run.jsonl"), await gpu.dbg.report("capture"));
  const { stdout, stderr } = spawnSync(process.env.WGSL_DBG_PROGRAM, ["view", join(folder, "run.jsonl")], { encoding: "utf8" });
  assert.equal(stdout, read + (await gpu.read()), stderr);
});

/** Runs a program that never reads, in a process of its own. */
function child(settings, statements) {
  const [library, helpers] = ["../../js/dist/index.js", "./program.js"].map((file) => new URL(file, import.meta.url).href);
  const program = `import { create, globals } from "webgpu"; import { attach } from "${library}"; import { Program, kernel } from "${helpers}";
    Object.assign(globalThis, globals);
    const instance = create([]);
    await attach(instance);
    const gpu = await Program.open(instance);
    const run = (body) => gpu.dispatch(gpu.compute(kernel(body)));
    ${statements}`;
  const options = { cwd: new URL(".", import.meta.url), env: { ...process.env, WGSL_DBG: settings }, encoding: "utf8", timeout: 120_000 };
  return spawnSync(process.execPath, ["--input-type=module", "--eval", program], options);
}

test("a program that never reads gets its messages, its reports and its exit status", () => {
  const file = join(folder, "report.md");
  const { stdout, stderr, status } = child(`on_failure=exit report=${file}`, `run("console.log('100%%d', vec2(1, 2)); console.assert(false, 'planted');"); gpu.device.destroy();`);
  assert.deepEqual([stdout, status], ["test.wgsl:1 [0,0,0] 100%%d (1, 2) [ 1, 2 ]\n", 1], stderr);
  assert.match(stderr, /error \(assert\): false: planted/);
  assert.match(readFileSync(file, "utf8"), /planted/);
});

test("a program that ends with no pass, or too soon, says so", () => {
  assert.match(child("", "gpu.device.destroy();").stderr, /no pass was ever seen/);
  const { stderr, status } = child("on_failure=exit", `run("console.log();"); process.exit(0);`);
  assert.match(stderr, /exited before its last messages/);
  assert.equal(status, 1);
});
