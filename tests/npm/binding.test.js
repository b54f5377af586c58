// The log finds a place in any pipeline, and each record finds its dispatch or draw.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attached, messages, placed, plain } from "./dawn.js";
import { COVER, FORMAT, kernel } from "./program.js";

const storage = (group, name) => `@group(${group}) @binding(0) var<storage, read_write> ${name}: u32;`;
const ALL_FOUR = ["a", "b", "c", "d"].map((name, group) => storage(group, name)).join("\n");
const paint = (body) => `${COVER} @fragment fn paint() -> @location(0) vec4f { ${body} return vec4f(1.0); }`;

for (const explicit of [false, true]) {
  const kind = explicit ? "an explicit" : "an automatic";

  test(`with ${kind} layout, thousands of dispatches keep their numbers, frame after frame`, async () => {
    const gpu = await attached();
    const layout = explicit ? gpu.layout(gpu.groupLayout(1)) : "auto";
    const pipelines = ["console.log(n); n++;", "n += 0u;"].map((body) => gpu.compute(storage(0, "n") + kernel(body), layout));
    for (let frame = 0; frame < 3; frame++) {
      const counter = gpu.buffer([0]);
      const groups = pipelines.map((pipeline) => gpu.bind(pipeline.getBindGroupLayout(0), counter));
      gpu.run((pass) => {
        for (let index = 0; index < 3000; index++) {
          pass.setPipeline(pipelines[index % 2]);
          pass.setBindGroup(0, groups[index % 2]);
          pass.dispatchWorkgroups(1);
        }
      });
      assert.deepEqual(placed(await gpu.read()), Array.from({ length: 1500 }, (_, n) => `${2 * n}/${n}`));
    }
  });

  test(`with ${kind} layout, a pipeline that uses all four groups prints`, async () => {
    const gpu = await attached();
    assert.equal(gpu.device.limits.maxBindGroups, 4);
    const layout = explicit ? gpu.layout(...Array(4).fill(gpu.groupLayout(1))) : "auto";
    const pipeline = gpu.compute(ALL_FOUR + kernel("a += b + c + d; console.log(a);"), layout);
    const [first, second] = [gpu.buffer([100]), gpu.buffer([200])];
    gpu.run((pass) => {
      pass.setPipeline(pipeline);
      [1, 2, 3].forEach((group) => pass.setBindGroup(group, gpu.bind(pipeline.getBindGroupLayout(group), gpu.buffer([group]))));
      for (const sum of [first, second]) {
        pass.setBindGroup(0, gpu.bind(pipeline.getBindGroupLayout(0), sum));
        pass.dispatchWorkgroups(1);
        pass.dispatchWorkgroupsIndirect(gpu.buffer([1, 1, 1]), 0);
      }
    });
    const log = await gpu.read();
    assert.deepEqual([placed(log), log.notes], [["0/106", "1/112", "2/206", "3/212"], []]);
    assert.deepEqual([await gpu.download(first), await gpu.download(second)], [[112], [212]]);
  });
}

test("a group that the log shared or displaced is put back, with its dynamic offsets", async () => {
  const gpu = await attached();
  const [dynamic, usual] = [gpu.groupLayout(1, true), gpu.groupLayout(1)];
  const [full, short] = [gpu.layout(dynamic, usual, usual, usual), gpu.layout(dynamic)];
  const loud = gpu.compute(ALL_FOUR + kernel("console.log('full', a, b);"), full);
  const quiet = gpu.compute(ALL_FOUR + kernel("a += b;"), full);
  const narrow = gpu.compute(storage(0, "a") + kernel("console.log('short', a);"), short);
  const words = gpu.buffer(Array.from({ length: 128 }, (_, index) => index));
  gpu.run((pass) => {
    pass.setBindGroup(0, gpu.bind(dynamic, { buffer: words, size: 4 }), Uint32Array.of(7, 256, 7), 1, 1);
    [1, 2, 3].forEach((group) => pass.setBindGroup(group, gpu.bind(usual, gpu.buffer([1000]))));
    for (const pipeline of [loud, quiet, narrow, quiet, narrow, loud]) {
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(1);
    }
  });
  assert.deepEqual(placed(await gpu.read()), ["0/full 64 1000", "2/short 1064", "4/short 2064", "5/full 2064 1000"]);
});

test("all eight storage buffers leave room, and the page sees the device that it asked for", async () => {
  const [gpu, without] = [await attached(), await plain()];
  const shown = ({ device }) => [[...device.features].sort(), Object.keys(GPUSupportedLimits.prototype).map((name) => device.limits[name])];
  assert.deepEqual(shown(gpu), shown(without));
  assert.equal(gpu.device.limits.maxStorageBuffersPerShaderStage, 8);

  const names = Array.from({ length: 8 }, (_, index) => `b${index}`);
  const declared = names.map((name, binding) => `@group(0) @binding(${binding}) var<storage, read_write> ${name}: u32;`);
  gpu.dispatch(gpu.compute(declared.join("") + kernel(`console.log(${names.join(" + ")});`)), [1, 1], ...names.map(() => gpu.buffer([1])));
  assert.deepEqual(messages(await gpu.read()), ["8"]);
});

test("without room, a shader runs as it would, with one warning", async () => {
  const gpu = await attached("", ({ limits }) => ({ requiredLimits: { maxStorageBuffersPerShaderStage: limits.maxStorageBuffersPerShaderStage } }));
  const group = gpu.groupLayout(gpu.device.limits.maxStorageBuffersPerShaderStage);
  const source = `${storage(0, "n")} fn next() -> u32 { n++; return n; } ${kernel("console.log(next());")}`;
  const buffers = Array.from({ length: gpu.device.limits.maxStorageBuffersPerShaderStage }, () => gpu.buffer([0]));
  for (let round = 0; round < 2; round++) gpu.dispatch(gpu.compute(source, gpu.layout(group)), [1, 1], ...buffers);
  const log = await gpu.read();
  assert.deepEqual([log.records, log.notes.length, await gpu.download(buffers[0])], [[], 1, [2]]);
  assert.match(log.notes[0], /^test.wgsl runs without prints.*storage buffers/);
});

test("async pipelines print, from descriptors whose members are getters", async () => {
  const gpu = await attached();
  const [module, drawing] = [gpu.module(kernel("console.log('compute');")), gpu.module(paint("console.log('draw');"))];
  class Descriptor {
    #module = module;
    get layout() { return "auto"; }
    get compute() { return { module: this.#module }; }
  }
  gpu.dispatch(await gpu.device.createComputePipelineAsync(new Descriptor()));
  const fragment = { module: drawing, targets: [{ format: FORMAT }] };
  const pipeline = await gpu.device.createRenderPipelineAsync({ layout: "auto", vertex: { module: drawing }, fragment });
  gpu.draw((pass) => (pass.setPipeline(pipeline), pass.draw(3)));
  assert.deepEqual(messages(await gpu.read()), ["compute", "draw"]);
});

test("bundles and indirect draws print, and are numbered in each pass that executes them", async () => {
  const gpu = await attached();
  const [loud, quiet] = [storage(0, "n") + paint("console.log(n);"), paint("")].map((source) => gpu.render(source));
  const group = (value) => gpu.bind(loud.getBindGroupLayout(0), gpu.buffer([value]));
  const bundle = (commands) => {
    const encoder = gpu.device.createRenderBundleEncoder({ colorFormats: [FORMAT] });
    commands(encoder);
    return encoder.finish();
  };
  const silent = bundle((encoder) => (encoder.setPipeline(quiet), encoder.draw(3), encoder.draw(3)));
  const printing = bundle((encoder) => {
    encoder.setPipeline(loud);
    encoder.setBindGroup(0, group(7));
    encoder.setIndexBuffer(gpu.buffer([0, 1, 2]), "uint32");
    encoder.drawIndexed(3);
    encoder.drawIndirect(gpu.buffer([3, 1, 0, 0]), 0);
  });
  gpu.draw((pass) => pass.executeBundles([printing]));
  gpu.draw((pass) => {
    pass.executeBundles([printing, silent, printing]);
    pass.setPipeline(loud);
    pass.setBindGroup(0, group(9));
    pass.draw(3);
  });
  assert.deepEqual(placed(await gpu.read()), ["0/7", "1/7", "0/7", "1/7", "4/7", "5/7", "6/9"]);
});

test("command buffers may be reordered, dropped, or held over a read", async () => {
  const gpu = await attached();
  const pipeline = gpu.compute(kernel("console.log();"));
  const [a, b, , late] = ["a", "b", "dropped", "late"].map((label) => gpu.encode((pass) => (pass.setPipeline(pipeline), pass.dispatchWorkgroups(1)), label));
  const labels = async () => (await gpu.read()).records.map((record) => record.pass_label);
  gpu.device.queue.submit(new Set([b, a]));
  assert.deepEqual(await labels(), ["b", "a"]);
  gpu.device.queue.submit([late]);
  assert.deepEqual(await labels(), ["late"]);
});
