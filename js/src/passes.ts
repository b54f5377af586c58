// Command encoders and buffers, which carry their passes to the queue.

import { Binder, binders, patchCommands } from "./binder.js";
import { patchExecuteBundles } from "./bundles.js";
import { named, type Driver } from "./driver.js";
import { changed, patch, patchClassOf } from "./patch.js";

type PassEncoder = GPUComputePassEncoder | GPURenderPassEncoder;
type PassDescriptor = GPUComputePassDescriptor | GPURenderPassDescriptor;

/** The passes that have begun on an encoder, by the encoder and then by its command buffer. */
const encoded = new WeakMap<GPUCommandEncoder | GPUCommandBuffer, { driver: Driver; passes: Binder[] }>();

function beginPass<D extends PassDescriptor, P extends PassEncoder>(
  encoder: GPUCommandEncoder,
  raw: (this: GPUCommandEncoder, descriptor: D) => P,
  descriptor: D,
  patchClass: (prototype: P) => void,
): P {
  const known = encoded.get(encoder);
  if (!known) return raw.call(encoder, descriptor);
  const { driver, passes } = known;
  const isRender = "colorAttachments" in descriptor;
  const pass = driver.engine.beginPass(descriptor.label ?? "", isRender, Boolean(descriptor.timestampWrites));
  const set = pass?.querySet;
  if (pass && set !== undefined) {
    const [querySet, first] = [named(driver.querySets, set), pass.firstQuery];
    const timestampWrites = { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
    descriptor = changed(descriptor, { timestampWrites } as Partial<D>);
  }
  const passEncoder = raw.call(encoder, descriptor);
  patchClassOf(passEncoder, patchClass);
  const binder = new Binder(driver, passEncoder, pass);
  binders.set(passEncoder, binder);
  passes.push(binder);
  return passEncoder;
}

function patchRenderPass(prototype: GPURenderPassEncoder): void {
  patchCommands(prototype);
  patchExecuteBundles(prototype);
}

function patchEncoder(prototype: GPUCommandEncoder): void {
  patch(prototype, "beginComputePass", (raw) => function (descriptor) {
    return beginPass<GPUComputePassDescriptor, GPUComputePassEncoder>(this, raw, descriptor ?? {}, patchCommands);
  });
  patch(prototype, "beginRenderPass", (raw) => function (descriptor) {
    return beginPass(this, raw, descriptor, patchRenderPass);
  });
  patch(prototype, "finish", (raw) => function (...args) {
    const [commands, known] = [raw.apply(this, args), encoded.get(this)];
    if (known) encoded.set(commands, known);
    return commands;
  });
}

export function patchPasses(driver: Driver, hasTimestamps: boolean): void {
  const { device, engine } = driver;
  patch(device, "createCommandEncoder", (raw) => function (...args) {
    const encoder = raw.apply(this, args);
    patchClassOf(encoder, patchEncoder);
    encoded.set(encoder, { driver, passes: [] });
    return encoder;
  });

  patch(device.queue, "submit", (raw) => function (given) {
    const [buffers, started] = [Array.from(given), performance.now()];
    raw.call(this, buffers);
    for (const buffer of buffers) {
      for (const binder of encoded.get(buffer)?.passes ?? []) {
        const pass = binder.finish();
        if (pass) engine.stage(pass);
      }
    }
    const submission = engine.submitted(started);
    if (!hasTimestamps) {
      this.onSubmittedWorkDone().then(
        () => {
          engine.finished(submission);
        },
        () => undefined,
      );
    }
    if (engine.wantsFetch()) driver.collectSoon();
  });

  // A page that has its results destroys its device at once, and would take its last messages with it.
  patch(device, "destroy", () => function () {
    if (engine.isIdle()) driver.raw.destroy();
    else void driver.drain().then(driver.raw.destroy);
  });
}
