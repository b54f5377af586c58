// An ordinary WebGPU program's helpers, for Node and for a page. Nothing here knows of a log.

export const kernel = (body) => `@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;

export const COVER = `@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i & 2u) * 2.0 - 1.0, 0.0, 1.0);
}`;

export const FORMAT = "rgba8unorm";

export class Program {
  constructor(device) {
    this.device = device;
  }

  static async open(gpu, describe = () => ({})) {
    const adapter = await gpu.requestAdapter();
    return new Program(await adapter.requestDevice(describe(adapter)));
  }

  module(code, label = "test.wgsl") {
    return this.device.createShaderModule({ label, code });
  }

  compute(code, layout = "auto", label = undefined) {
    return this.device.createComputePipeline({ layout, compute: { module: this.module(code, label) } });
  }

  render(code, layout = "auto", label = undefined) {
    const module = this.module(code, label);
    return this.device.createRenderPipeline({ layout, vertex: { module }, fragment: { module, targets: [{ format: FORMAT }] } });
  }

  buffer(words, label = "words") {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, INDIRECT, INDEX } = GPUBufferUsage;
    const buffer = this.device.createBuffer({ label, size: 4 * words.length, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST | INDIRECT | INDEX });
    this.device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
    return buffer;
  }

  /** A group with these buffers, or parts of buffers, at bindings 0, 1 and so on. */
  bind(layout, ...buffers) {
    const entries = buffers.map((buffer, binding) => ({ binding, resource: buffer.buffer ? buffer : { buffer } }));
    return this.device.createBindGroup({ layout, entries });
  }

  groupLayout(buffers, hasDynamicOffset = false) {
    const visibility = GPUShaderStage.COMPUTE | GPUShaderStage.FRAGMENT;
    const entry = (_, binding) => ({ binding, visibility, buffer: { type: "storage", hasDynamicOffset } });
    return this.device.createBindGroupLayout({ entries: Array.from({ length: buffers }, entry) });
  }

  layout(...bindGroupLayouts) {
    return this.device.createPipelineLayout({ bindGroupLayouts });
  }

  encode(commands, label = undefined) {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginComputePass({ label });
    commands(pass);
    pass.end();
    return encoder.finish();
  }

  run(commands, label = undefined) {
    this.device.queue.submit([this.encode(commands, label)]);
  }

  /** One dispatch of a pipeline, with these buffers in group 0. */
  dispatch(pipeline, [x, y] = [1, 1], ...buffers) {
    this.run((pass) => {
      pass.setPipeline(pipeline);
      if (buffers.length > 0) pass.setBindGroup(0, this.bind(pipeline.getBindGroupLayout(0), ...buffers));
      pass.dispatchWorkgroups(x, y);
    });
  }

  draw(commands, size = [1, 1], texture = this.device.createTexture({ size, format: FORMAT, usage: GPUTextureUsage.RENDER_ATTACHMENT })) {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ label: "draw", colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }] });
    commands(pass);
    pass.end();
    this.device.queue.submit([encoder.finish()]);
  }

  async download(buffer) {
    const staging = this.device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
    this.device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    return Array.from(new Uint32Array(staging.getMappedRange()));
  }

  /** The validation error that `calls` raise, as text. */
  async errorOf(calls) {
    this.device.pushErrorScope("validation");
    await calls();
    return (await this.device.popErrorScope())?.message;
  }
}
