// Runs the engine on one device.

import * as engine from "./generated/engine.js";

/** `GPUMapMode.READ` */
const MAP_READ = 1;

/** One of our buffers. */
export interface OwnBuffer {
  raw: GPUBuffer;
  /** A log buffer's bind groups: by pipeline, by the page's group that they stand in for, and by slot. */
  bindGroups: WeakMap<object, WeakMap<object, Map<number, GPUBindGroup>>>;
}

/** The methods that we replace on a device, as they were. */
const RAW_METHODS = [
  "createBindGroup", "createBindGroupLayout", "createBuffer", "createCommandEncoder", "createPipelineLayout",
  "createShaderModule", "destroy",
] as const;

type RawDevice = Pick<GPUDevice, (typeof RAW_METHODS)[number]> & Pick<GPUQueue, "submit">;

export function named<T>(objects: Map<number, T>, name: number): T {
  const found = objects.get(name);
  if (found === undefined) throw new Error(`wgsl-dbg has no object ${name}`);
  return found;
}

/** The engine's state for one device, with WebGPU's objects for it. It must be made before the device is patched. */
export class Driver implements engine.Gpu {
  readonly raw: RawDevice;
  readonly engine: engine.Device;
  readonly buffers = new Map<number, OwnBuffer>();
  readonly querySets = new Map<number, GPUQuerySet>();
  isLost = false;
  #encoder?: GPUCommandEncoder;
  #isCollecting = false;
  readonly #held = new Set<Promise<void>>();
  #waiters: (() => void)[] = [];

  /** `onNews` is called whenever the session may have more to deliver. */
  constructor(
    readonly device: GPUDevice,
    readonly session: engine.Session,
    description: object,
    readonly onNews: () => void,
  ) {
    const methods = RAW_METHODS.map((name) => [name, device[name].bind(device)]);
    this.raw = { ...Object.fromEntries(methods), submit: device.queue.submit.bind(device.queue) } as RawDevice;
    this.engine = new engine.Device(session, this, JSON.stringify(description));
    void device.lost.then(() => {
      this.#lose();
    });
  }

  /** Says something once, on the next log. */
  note(note: string): void {
    this.session.note(note);
    queueMicrotask(this.onNews);
  }

  /** Has reads wait for something that may lead to a note. */
  hold(work: Promise<void>): void {
    this.#held.add(work);
    void work.then(() => this.#held.delete(work));
  }

  /** Decodes what is back, and sends the fetches that are due. */
  collect(): void {
    if (!this.isLost) this.engine.collect();
    this.#waiters.splice(0).forEach((wake) => {
      wake();
    });
    this.onNews();
  }

  /** The same once the page's code has returned, so that one fetch serves many submissions. */
  collectSoon(): void {
    if (this.#isCollecting) return;
    this.#isCollecting = true;
    queueMicrotask(() => {
      this.#isCollecting = false;
      this.collect();
    });
  }

  /** Waits for all that has been submitted. Says whether it came, and the device was not lost first. */
  async drain(): Promise<boolean> {
    const ticket = this.engine.request();
    this.collectSoon();
    await Promise.all(this.#held);
    while (!this.isLost && !this.engine.hasServed(ticket)) await new Promise<void>((wake) => this.#waiters.push(wake));
    return this.engine.hasServed(ticket);
  }

  #lose(): void {
    if (this.isLost) return;
    this.isLost = true;
    if (this.engine.lose()) this.note("the device was lost, and with it whatever had not been read back");
    this.collect();
  }

  // The engine's operations

  createBuffer(buffer: number, size: number, usage: number): void {
    this.buffers.set(buffer, { raw: this.raw.createBuffer({ label: "wgsl-dbg", size, usage }), bindGroups: new WeakMap() });
  }

  destroyBuffer(buffer: number): void {
    named(this.buffers, buffer).raw.destroy();
    this.buffers.delete(buffer);
  }

  createQuerySet(set: number, count: number): void {
    this.querySets.set(set, this.device.createQuerySet({ label: "wgsl-dbg", type: "timestamp", count }));
  }

  destroyQuerySet(set: number): void {
    named(this.querySets, set).destroy();
    this.querySets.delete(set);
  }

  write(buffer: number, offset: number, words: Uint32Array): void {
    this.device.queue.writeBuffer(named(this.buffers, buffer).raw, offset, words);
  }

  forgetSlots(buffer: number): void {
    named(this.buffers, buffer).bindGroups = new WeakMap();
  }

  unmap(buffer: number): void {
    named(this.buffers, buffer).raw.unmap();
  }

  resolve(set: number, first: number, count: number, to: number): void {
    this.#encoding().resolveQuerySet(named(this.querySets, set), first, count, named(this.buffers, to).raw, 0);
  }

  copy(from: number, offset: number, size: number, to: number, toOffset: number): void {
    this.#encoding().copyBufferToBuffer(named(this.buffers, from).raw, offset, named(this.buffers, to).raw, toOffset, size);
  }

  submitFetch(staging: number, size: number): void {
    this.raw.submit([this.#encoding().finish()]);
    this.#encoder = undefined;
    const { raw } = named(this.buffers, staging);
    raw
      .mapAsync(MAP_READ, 0, size)
      .then(() => new Uint8Array(raw.getMappedRange(0, size)))
      .then(
        (bytes) => {
          this.engine.mapped(staging, bytes);
          this.collect();
        },
        () => {
          this.#lose();
        },
      );
  }

  #encoding(): GPUCommandEncoder {
    return (this.#encoder ??= this.raw.createCommandEncoder({ label: "wgsl-dbg readback" }));
  }
}
