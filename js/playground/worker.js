// Runs one shader: makes the buffers that it declares, and dispatches or draws.

import { attach, instrument } from "../dist/index.js";

const NAME = "page.wgsl";
const MOST_LINES = 1000;
const ELEMENTS = 1024;
const FORMAT = "rgba8unorm";

/** For a fragment shader that comes alone: one triangle over the whole target. */
const COVER = `@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i & 2u) * 2.0 - 1.0, 0.0, 1.0);
}`;

function binder(device) {
  const buffers = new Map();
  const entry = ({ name, binding, kind, size, stride }) => {
    if (kind === "other") throw new Error(`The playground makes only buffers, and \`${name}\` is not one. \`wgsl-dbg run\` takes textures.`);
    const [usage, bytes] = kind === "uniform" ? [GPUBufferUsage.UNIFORM, size] : [GPUBufferUsage.STORAGE, size + stride * (ELEMENTS - 1)];
    if (!buffers.has(name)) buffers.set(name, device.createBuffer({ label: name, size: Math.ceil(bytes / 16) * 16, usage }));
    return { binding, resource: { buffer: buffers.get(name) } };
  };
  return (pass, pipeline, entryPoints) => {
    pass.setPipeline(pipeline);
    const resources = new Map(entryPoints.flatMap((entry) => entry?.resources ?? []).map((found) => [found.name, found]));
    for (const [group, own] of Map.groupBy(resources.values(), (resource) => resource.group)) {
      pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries: own.map(entry) }));
    }
  };
}

async function encode(device, module, entryPoints, [x, y]) {
  const [encoder, bind] = [device.createCommandEncoder(), binder(device)];
  const stage = (entry) => entry && { module, entryPoint: entry.name };
  for (const entry of entryPoints.filter(({ stage }) => stage === "compute")) {
    const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: stage(entry) });
    const pass = encoder.beginComputePass({ label: entry.name });
    bind(pass, pipeline, [entry]);
    pass.dispatchWorkgroups(x, y);
    pass.end();
  }
  const [vertex, fragment] = ["vertex", "fragment"].map((wanted) => entryPoints.find(({ stage }) => stage === wanted));
  if (vertex && !fragment) throw new Error("A vertex shader cannot print in a browser. Add a @fragment entry point, and print there.");
  if (fragment) {
    const pipeline = await device.createRenderPipelineAsync({
      layout: "auto",
      vertex: stage(vertex) ?? { module: device.createShaderModule({ label: "cover", code: COVER }) },
      fragment: { ...stage(fragment), targets: [{ format: FORMAT }] },
    });
    const view = device.createTexture({ size: [x, y], format: FORMAT, usage: GPUTextureUsage.RENDER_ATTACHMENT }).createView();
    const pass = encoder.beginRenderPass({ label: fragment.name, colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    bind(pass, pipeline, [vertex, fragment]);
    pass.draw(3);
    pass.end();
  }
  return encoder.finish();
}

/** The first lines of a text, and a count of the rest. */
function abridged(text) {
  const lines = text.trimEnd().split("\n");
  const rest = lines.length > MOST_LINES ? [`… and ${lines.length - MOST_LINES} more lines. A setting such as invocation=0 chooses who prints.`] : [];
  return [...lines.slice(0, MOST_LINES), ...rest].join("\n");
}

async function run({ source, x, y, settings, format }) {
  const { entryPoints } = await instrument(source, settings, NAME);
  if (entryPoints.length === 0) throw new Error("The shader has no entry point: add a @compute or a @fragment function.");
  const dbg = await attach(navigator.gpu, `log_size=4MiB ${settings}`);
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("This browser has WebGPU, but offers no adapter. On Linux, Chromium needs --enable-unsafe-webgpu.");
  const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"].filter((name) => adapter.features.has(name)) });
  dbg.poll();

  const checked = async (work) => {
    device.pushErrorScope("validation");
    const result = await work();
    const error = await device.popErrorScope();
    if (error) throw new Error(error.message);
    return result;
  };
  const module = await checked(() => device.createShaderModule({ label: NAME, code: source }));
  await checked(async () => device.queue.submit([await encode(device, module, entryPoints, [Number(x), Number(y)])]));

  const log = await dbg.read();
  const count = log.passes.reduce((sum, pass) => sum + pass.records, 0);
  const result = { status: `Finished, with ${count || "no"} message${count === 1 ? "" : "s"}.`, output: abridged(await log.format(format)) };
  // They have a place of their own, so that no flood of prints can hide them.
  try {
    log.ensureOk();
  } catch ({ message }) {
    result.failures = abridged(message);
  }
  return result;
}

onmessage = ({ data }) => run(data).catch(({ message }) => ({ status: "It did not run.", failures: message })).then((result) => postMessage(result));
