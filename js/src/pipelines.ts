// Pipelines: each gets the log where one of its stages needs it and there is room.

import { groupLayouts, pipelineLayouts, placeholders, type PipelineLayout } from "./bindings.js";
import type { Driver, OwnBuffer } from "./driver.js";
import type * as engine from "./generated/engine.js";
import { changed, patch } from "./patch.js";
import { shaders } from "./shaders.js";

/** The members of a descriptor that hold a stage, each with its `GPUShaderStage`. */
const STAGES = [["compute", 4], ["vertex", 1], ["fragment", 2]] as const;

/** `GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST` */
const SILENT_LOG_USAGE = 0x88;

type Descriptor = GPUPipelineDescriptorBase & {
  compute?: GPUProgrammableStage;
  vertex?: GPUVertexState;
  fragment?: GPUFragmentState;
};

type AnyPipeline = GPUComputePipeline | GPURenderPipeline;

/** Where the engine has put the log. */
interface Placement {
  /** The stages that log. With none, the rest means nothing. */
  visibility: number;
  group: number;
  binding: number;
  hasDynamicOffset: boolean;
  /** Whether the page has resources of its own in that group. */
  isShared: boolean;
  warnings: string[];
}

/** How a pipeline reaches the log. */
export interface Access extends Placement {
  layout: GPUBindGroupLayout;
  /** A log in which it prints nothing. */
  silentLog(): OwnBuffer;
}

export interface Pipeline {
  engine: engine.Pipeline;
  access?: Access;
  /** The bindings whose sizes `check=input` judges. */
  checked: [group: number, binding: number][];
}

export const pipelines = new WeakMap<AnyPipeline, Pipeline>();

/** One pipeline on its way to being made. */
class Link<D extends Descriptor> {
  readonly #engine: engine.Pipeline;
  readonly #pageLayout?: PipelineLayout;
  readonly #placement: Placement;
  /** The log's group in the explicit layout that we made. */
  #logLayout?: GPUBindGroupLayout;

  constructor(
    readonly driver: Driver,
    readonly descriptor: D,
  ) {
    this.#engine = driver.engine.pipeline(descriptor.label ?? "");
    for (const { flag, stage, shader } of this.#stages()) {
      if (shader && !shader.isRefused) this.#engine.addStage(flag, shader.engine, stage.entryPoint);
      else this.#engine.addUnknownStage();
    }
    const { layout, vertex } = descriptor;
    this.#pageLayout = layout === "auto" ? undefined : pipelineLayouts.get(layout);
    const vertexBuffers = (vertex?.buffers as Partial<unknown[]> | undefined)?.length ?? 0;
    const groups = layout === "auto" ? undefined : JSON.stringify(this.#pageLayout?.groups.map(outline) ?? null);
    this.#placement = JSON.parse(this.#engine.place(groups, vertexBuffers)) as Placement;
    this.#placement.warnings.forEach((warning) => {
      driver.note(warning);
    });
  }

  get logs(): boolean {
    return this.#placement.visibility !== 0;
  }

  *#stages() {
    for (const [key, flag] of STAGES) {
      const stage = this.descriptor[key];
      if (stage) yield { key, flag, stage, shader: shaders.get(stage.module) };
    }
  }

  /** The descriptor to make the pipeline from. */
  changed(withLog: boolean): D {
    const { visibility, group, binding } = this.#placement;
    const changes: Record<string, unknown> = {};
    for (const { key, flag, stage, shader } of this.#stages()) {
      const logs = withLog && (visibility & flag) !== 0;
      const module = logs ? shader?.variant(`${group},${binding}`, () => this.#engine.text(flag)) : shader?.silenced();
      if (module && module !== stage.module) changes[key] = changed(stage, { module });
    }
    if (withLog && this.#pageLayout) changes.layout = this.#extend(this.#pageLayout);
    return Object.keys(changes).length === 0 ? this.descriptor : changed(this.descriptor, changes as Partial<D>);
  }

  #extend({ descriptor, groups }: PipelineLayout): GPUPipelineLayout {
    const { raw } = this.driver;
    const { visibility, group, binding, hasDynamicOffset } = this.#placement;
    const own = groups[group];
    const log = { binding, visibility, buffer: { type: "storage", hasDynamicOffset } } as const;
    const entries = [...((own && groupLayouts.get(own)) ?? []), log];
    const logLayout = (this.#logLayout = raw.createBindGroupLayout({ label: own?.label ?? "wgsl-dbg log", entries }));
    const bindGroupLayouts = Array.from({ length: Math.max(groups.length, group + 1) }, (_, index) =>
      index === group ? logLayout : (groups[index] ?? null),
    );
    return raw.createPipelineLayout({ ...descriptor, bindGroupLayouts });
  }

  /** The browser would not make the pipeline with the log, and has made it without. */
  warn(error: unknown): void {
    for (const { flag, shader } of this.#stages()) {
      if (shader && !shader.isRefused && this.#placement.visibility & flag) shader.warn(`the browser refused it with them: ${String(error)}`);
    }
  }

  finish<P extends AnyPipeline>(pipeline: P, withLog: boolean): P {
    const access = withLog ? this.#access(pipeline) : undefined;
    pipelines.set(pipeline, { engine: this.#engine, access, checked: JSON.parse(this.#engine.checkedBindings()) as Pipeline["checked"] });
    const [groups, { device }] = [this.#pageLayout?.groups, this.driver];
    // The page sees its own layouts, and nothing of the log's.
    patch<AnyPipeline, "getBindGroupLayout">(pipeline, "getBindGroupLayout", (raw) => function (index) {
      const own = groups?.[index];
      if (own) return own;
      if (index !== access?.group) return raw.call(this, index);
      if (!access.isShared) return device.createBindGroupLayout({ entries: [] });
      const layout = raw.call(this, index);
      placeholders.set(layout, () => ({ binding: access.binding, resource: { buffer: access.silentLog().raw } }));
      return layout;
    });
    return pipeline;
  }

  #access(pipeline: AnyPipeline): Access {
    const [{ raw, device }, known] = [this.driver, this.#engine];
    const rawLayoutOf = pipeline.getBindGroupLayout.bind(pipeline);
    let [layout, silent] = [this.#logLayout, undefined as OwnBuffer | undefined];
    const { group } = this.#placement;
    return {
      ...this.#placement,
      // Not asked for until it is needed, since asking an invalid pipeline would be a second error.
      get layout() {
        return (layout ??= rawLayoutOf(group));
      },
      silentLog() {
        if (silent) return silent;
        const words = known.silentLog() as Uint32Array<ArrayBuffer>;
        const buffer = raw.createBuffer({ label: "wgsl-dbg", size: words.byteLength, usage: SILENT_LOG_USAGE });
        device.queue.writeBuffer(buffer, 0, words);
        return (silent = { raw: buffer, bindGroups: new WeakMap() });
      },
    };
  }
}

/** What the engine needs of a group's layout. It is null for one that was made without us. */
function outline(group: GPUBindGroupLayout | null) {
  const entries = group ? groupLayouts.get(group) : [];
  return entries?.map(({ binding, visibility, buffer }) => ({
    binding,
    visibility,
    storage: buffer?.type === "storage" || buffer?.type === "read-only-storage",
    dynamic: Boolean(buffer?.hasDynamicOffset),
  })) ?? null;
}

export function patchPipelines(driver: Driver): void {
  const now = <D extends Descriptor, P extends AnyPipeline>(raw: (this: GPUDevice, descriptor: D) => P) =>
    function (this: GPUDevice, descriptor: D) {
      const link = new Link(driver, descriptor);
      return link.finish(raw.call(this, link.changed(link.logs)), link.logs);
    };
  // Here there is time for a second try. If that fails too, the page gets the error of its own pipeline.
  const later = <D extends Descriptor, P extends AnyPipeline>(raw: (this: GPUDevice, descriptor: D) => Promise<P>) =>
    async function (this: GPUDevice, descriptor: D) {
      const link = new Link(driver, descriptor);
      try {
        return link.finish(await raw.call(this, link.changed(link.logs)), link.logs);
      } catch (error) {
        if (!link.logs) throw error;
        const pipeline = await raw.call(this, link.changed(false));
        link.warn(error);
        return link.finish(pipeline, false);
      }
    };
  patch(driver.device, "createComputePipeline", now);
  patch(driver.device, "createRenderPipeline", now);
  patch(driver.device, "createComputePipelineAsync", later);
  patch(driver.device, "createRenderPipelineAsync", later);
}
