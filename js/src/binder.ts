// Binds the log before each dispatch or draw, and puts back the group that it displaced.
//
// It asks the engine for a run of slots, and counts through them here. So a draw calls into wasm only when a run
// is used up, and each run is as long as all before it; or, under `check=input`, when it has sizes not yet judged.

import { bindGroups, boundBytes } from "./bindings.js";
import { named, type Driver, type OwnBuffer } from "./driver.js";
import type * as engine from "./generated/engine.js";
import { patch } from "./patch.js";
import { pipelines, type Access, type Pipeline } from "./pipelines.js";

/** A pass, or the encoder of a render bundle. */
export type Encoder = GPUComputePassEncoder | GPURenderPassEncoder | GPURenderBundleEncoder;

type SetBindGroup = (this: Encoder, index: number, group: GPUBindGroup | null, offsets?: number[]) => void;

/** The browser's own `setBindGroup`, by the prototype that had it. */
const rawSetters = new WeakMap<object, SetBindGroup>();

const NO_OFFSETS: number[] = [];

/** A pipeline that logs, with the slots that the pass has in hand for it. */
interface Slots {
  pipeline: engine.Pipeline;
  access: Access;
  buffer?: OwnBuffer;
  claim: number;
  next: number;
  end: number;
  stride: number;
  size?: number;
}

export class Binder {
  #commands = 0;
  /** The claim and the number of each command that was given a slot. */
  readonly #slotted: number[] = [];
  readonly #used = new Map<Pipeline, Slots | undefined>();
  #current?: Slots;
  /** The current pipeline, if it has bindings to judge. */
  #checked?: Pipeline;
  #judged?: Map<Pipeline, Set<string>>;
  /** The page's groups, and their dynamic offsets. */
  #groups: (GPUBindGroup | null | undefined)[] = [];
  #offsets: (number[] | undefined)[] = [];
  /** The index at which the log is bound in place of the page's group, or -1. */
  #displaced = -1;

  /** Without a `pass` nothing will be read, and pipelines get a log in which they print nothing. */
  constructor(
    readonly driver: Driver,
    readonly encoder: Encoder,
    public pass?: engine.Pass,
  ) {}

  setPipeline(pipeline: Pipeline | undefined): void {
    if (pipeline && !this.#used.has(pipeline)) {
      const { access, engine } = pipeline;
      this.pass?.addPipeline(engine);
      this.#used.set(pipeline, access && { pipeline: engine, access, claim: 0, next: 0, end: 0, stride: 0 });
    }
    this.#current = pipeline && this.#used.get(pipeline);
    this.#checked = pipeline?.checked.length ? pipeline : undefined;
  }

  setBindGroup(index: number, group: GPUBindGroup | null | undefined, offsets: number[]): void {
    this.#groups[index] = group;
    this.#offsets[index] = offsets;
    if (index === this.#displaced) this.#displaced = -1;
  }

  /** Forgets the pipeline and the bind groups, as WebGPU does around a render bundle. */
  reset(): void {
    [this.#current, this.#checked, this.#groups, this.#offsets, this.#displaced] = [undefined, undefined, [], [], -1];
  }

  /** Counts commands that need nothing bound. */
  skip(commands: number): void {
    this.#commands += commands;
  }

  /** Counts a dispatch or draw, and binds what it needs. */
  prepare(): void {
    const command = this.#commands++;
    if (this.#checked !== undefined) this.#judge(this.#checked, command);
    if (this.#current !== undefined || this.#displaced >= 0) this.#bind(command);
  }

  /** Ends the pass, and gives it for a submission. */
  finish(): engine.Pass | undefined {
    const { pass } = this;
    if (this.#slotted.length > 0) pass?.addCommands(new Uint32Array(this.#slotted));
    this.pass = undefined;
    return pass;
  }

  #judge(pipeline: Pipeline, command: number): void {
    const sizes = pipeline.checked.map(([group, binding]) => boundBytes(this.#groups[group], binding));
    const judged = cached((this.#judged ??= new Map<Pipeline, Set<string>>()), pipeline, () => new Set<string>());
    if (judged.has(sizes.join())) return;
    judged.add(sizes.join());
    this.pass?.judgeBindings(pipeline.engine, command, new Float64Array(sizes));
  }

  #bind(command: number): void {
    const [slots, displaced] = [this.#current, this.#displaced];
    if (displaced >= 0 && displaced !== slots?.access.group) {
      this.#set(displaced, this.#groups[displaced] ?? null, this.#offsets[displaced] ?? NO_OFFSETS);
      this.#displaced = -1;
    }
    if (!slots) return;
    const { group, isShared, hasDynamicOffset } = slots.access;
    const pageGroup = isShared ? this.#groups[group] : undefined;
    // The page has left out a group of its own, which is the browser's to report.
    if (isShared && !pageGroup) return;

    const slot = this.#nextSlot(slots, command);
    const own = (isShared ? this.#offsets[group] : undefined) ?? NO_OFFSETS;
    const bindGroup = this.#bindGroup(slots, hasDynamicOffset ? 0 : slot, pageGroup ?? undefined);
    this.#set(group, bindGroup, hasDynamicOffset ? [...own, slot * slots.stride] : own);
    this.#displaced = group;
  }

  #nextSlot(slots: Slots, command: number): number {
    if (!this.pass) {
      slots.buffer = slots.access.silentLog();
      return 0;
    }
    if (slots.next === slots.end) {
      const [claim = 0, buffer = 0, next = 0, end = 0, stride = 0, size] = this.pass.takeSlots(slots.pipeline);
      Object.assign(slots, { claim, buffer: named(this.driver.buffers, buffer), next, end, stride, size });
    }
    this.#slotted.push(slots.claim, command);
    return slots.next++;
  }

  /** The group whose log starts at `slot`, with the entries of `pageGroup` beside it. */
  #bindGroup({ access, stride, size, buffer = access.silentLog() }: Slots, slot: number, pageGroup?: GPUBindGroup) {
    const ofPipeline = cached(buffer.bindGroups, access, () => new WeakMap<object, Map<number, GPUBindGroup>>());
    const bySlot = cached(ofPipeline, pageGroup ?? access, () => new Map<number, GPUBindGroup>());
    return cached(bySlot, slot, () => {
      const log = { binding: access.binding, resource: { buffer: buffer.raw, offset: slot * stride, size } };
      const entries = [...((pageGroup && bindGroups.get(pageGroup)) ?? []), log];
      return this.driver.raw.createBindGroup({ label: pageGroup?.label ?? "wgsl-dbg log", layout: access.layout, entries });
    });
  }

  #set(index: number, group: GPUBindGroup | null, offsets: number[]): void {
    rawSetters.get(Object.getPrototypeOf(this.encoder) as object)?.call(this.encoder, index, group, offsets);
  }
}

function cached<K, V>(cache: { get(key: K): V | undefined; set(key: K, value: V): unknown }, key: K, make: () => V): V {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}

export const binders = new WeakMap<object, Binder>();

/** Every dispatch and draw. The last two are Chromium's, behind a flag. */
export const COMMANDS = [
  "dispatchWorkgroups", "dispatchWorkgroupsIndirect", "draw", "drawIndexed", "drawIndirect", "drawIndexedIndirect",
  "multiDrawIndirect", "multiDrawIndexedIndirect",
];

/** An encoder's methods, for code that treats them alike. */
export type Methods = Record<string, (...args: unknown[]) => unknown>;

/** A copy of the dynamic offsets in the arguments of `setBindGroup`. */
export function dynamicOffsets([, , offsets, start, length]: unknown[]): number[] {
  if (offsets === undefined) return NO_OFFSETS;
  if (typeof start !== "number") return Array.from(offsets as Iterable<number>);
  return Array.from((offsets as Uint32Array).subarray(start, start + (length as number)));
}

/** Has the encoders with this prototype tell their binder what the page does. */
export function patchCommands(prototype: Encoder): void {
  const methods = prototype as unknown as Methods;
  patch(methods, "setPipeline", (raw) => function (pipeline) {
    raw.call(this, pipeline);
    binders.get(this)?.setPipeline(pipelines.get(pipeline as GPURenderPipeline));
  });
  patch(methods, "setBindGroup", (raw) => {
    rawSetters.set(prototype, raw as unknown as SetBindGroup);
    return function (...args) {
      raw.apply(this, args);
      binders.get(this)?.setBindGroup(args[0] as number, args[1] as GPUBindGroup | null, dynamicOffsets(args));
    };
  });
  for (const name of COMMANDS) {
    patch(methods, name, (raw) => function (...args) {
      binders.get(this)?.prepare();
      raw.apply(this, args);
    });
  }
}
