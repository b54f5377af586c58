// Buffers and textures. They are listed until they are destroyed, or the garbage collector takes them.

import type { Driver } from "./driver.js";
import { Allocation } from "./generated/engine.js";
import { patch, patchClassOf } from "./patch.js";

const allocations = new WeakMap<GPUBuffer | GPUTexture, Allocation>();
/** A view keeps its texture listed. */
const textures = new WeakMap<GPUTextureView, GPUTexture>();

function patchDestroy(prototype: GPUBuffer | GPUTexture): void {
  patch(prototype, "destroy", (raw) => function () {
    raw.call(this);
    allocations.get(this)?.free();
    allocations.delete(this);
  });
}

function patchTexture(prototype: GPUTexture): void {
  patchDestroy(prototype);
  patch(prototype, "createView", (raw) => function (...args) {
    const view = raw.apply(this, args);
    if (allocations.has(this)) textures.set(view, this);
    return view;
  });
}

export function patchResources({ device, session }: Driver): void {
  patch(device, "createBuffer", (raw) => function (descriptor) {
    const buffer = raw.call(this, descriptor);
    patchClassOf(buffer, patchDestroy);
    const allocation = Allocation.buffer(session, descriptor.label ?? "", buffer.size, buffer.usage);
    if (allocation) allocations.set(buffer, allocation);
    return buffer;
  });

  patch(device, "createTexture", (raw) => function (descriptor) {
    const texture = raw.call(this, descriptor);
    patchClassOf(texture, patchTexture);
    const { width, height, depthOrArrayLayers, dimension, mipLevelCount, sampleCount, format, usage } = texture;
    const shape = Uint32Array.of(width, height, depthOrArrayLayers, parseInt(dimension), mipLevelCount, sampleCount);
    const allocation = Allocation.texture(session, descriptor.label ?? "", format, shape, usage);
    if (allocation) allocations.set(texture, allocation);
    return texture;
  });
}
