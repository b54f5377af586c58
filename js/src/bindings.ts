// Layouts and bind groups. WebGPU does not tell what is in one, so we keep a copy of each descriptor: from it one
// with the log's entry can be made.

import type { Driver } from "./driver.js";
import { changed, patch } from "./patch.js";

export const groupLayouts = new WeakMap<GPUBindGroupLayout, GPUBindGroupLayoutEntry[]>();

export interface PipelineLayout {
  descriptor: GPUPipelineLayoutDescriptor;
  groups: (GPUBindGroupLayout | null)[];
}

export const pipelineLayouts = new WeakMap<GPUPipelineLayout, PipelineLayout>();

/** The entries of each of the page's bind groups. They also keep its buffers and textures in the memory list. */
export const bindGroups = new WeakMap<GPUBindGroup, GPUBindGroupEntry[]>();

/** For a group of an automatic layout that has the log in it, an entry with which the page's own group is valid. */
export const placeholders = new WeakMap<GPUBindGroupLayout, () => GPUBindGroupEntry>();

const LAYOUT_KINDS = ["buffer", "sampler", "texture", "storageTexture", "externalTexture"] as const;

function copyLayoutEntry(entry: GPUBindGroupLayoutEntry): GPUBindGroupLayoutEntry {
  const kinds = LAYOUT_KINDS.flatMap((kind) => (entry[kind] ? [[kind, { ...entry[kind] }] as const] : []));
  return { ...entry, binding: entry.binding, visibility: entry.visibility, ...Object.fromEntries(kinds) };
}

function copyEntry({ binding, resource }: GPUBindGroupEntry): GPUBindGroupEntry {
  if (!("buffer" in resource)) return { binding, resource };
  return { binding, resource: { buffer: resource.buffer, offset: resource.offset, size: resource.size } };
}

/** The bytes of a buffer that a group has at this binding, or 0. */
export function boundBytes(group: GPUBindGroup | null | undefined, binding: number): number {
  const resource = group && bindGroups.get(group)?.find((entry) => entry.binding === binding)?.resource;
  if (!resource) return 0;
  if ("buffer" in resource) return resource.size ?? resource.buffer.size - (resource.offset ?? 0);
  return "size" in resource ? resource.size : 0;
}

export function patchBindings({ device }: Driver): void {
  // Each list may be any iterable, and so is gone through only once.
  patch(device, "createBindGroupLayout", (raw) => function (descriptor) {
    const entries = Array.from(descriptor.entries);
    const layout = raw.call(this, changed(descriptor, { entries }));
    groupLayouts.set(layout, entries.map(copyLayoutEntry));
    return layout;
  });

  patch(device, "createPipelineLayout", (raw) => function (given) {
    const groups = Array.from(given.bindGroupLayouts);
    const descriptor = { ...given, label: given.label, bindGroupLayouts: groups };
    const layout = raw.call(this, descriptor);
    pipelineLayouts.set(layout, { descriptor, groups });
    return layout;
  });

  patch(device, "createBindGroup", (raw) => function ({ label, layout, entries: given }) {
    const entries = Array.from(given);
    const placeholder = placeholders.get(layout);
    const group = raw.call(this, { label, layout, entries: placeholder ? [...entries, placeholder()] : entries });
    bindGroups.set(group, entries.map(copyEntry));
    return group;
  });
}
