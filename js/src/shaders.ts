// Shader modules.
//
// The page's module has the page's text, with spaces for the debug calls. So its errors are the browser's own, at
// the page's own lines and columns. What runs is compiled when a pipeline needs it.

import type { Driver } from "./driver.js";
import * as engine from "./generated/engine.js";
import { changed, patch } from "./patch.js";

interface Mistake {
  message: string;
  line: number;
  column: number;
}

export class Shader {
  /** Whether the browser has refused our text although it takes the page's. */
  isRefused = false;
  readonly #variants = new Map<string, GPUShaderModule>();

  constructor(
    readonly driver: Driver,
    readonly engine: engine.Shader,
    readonly module: GPUShaderModule,
  ) {}

  /** The module in which debug calls do nothing. */
  silenced(): GPUShaderModule {
    return this.variant("silenced", () => this.engine.silencedText());
  }

  /** The module for a text of ours, made once for each `key`. Without a text, the page's serves. */
  variant(key: string, text: () => string | undefined): GPUShaderModule {
    let module = this.#variants.get(key);
    if (!module) {
      const code = text();
      module = code === undefined ? this.module : this.#compile(code);
      this.#variants.set(key, module);
    }
    return module;
  }

  /** Keeps any error from the page: it would quote our text, and a mistake of the page's has been reported already. */
  #compile(code: string): GPUShaderModule {
    const { device, raw } = this.driver;
    device.pushErrorScope("validation");
    const module = raw.createShaderModule({ label: this.module.label, code });
    device.popErrorScope().then(
      async (error) => {
        if (!error || !(await this.isValid())) return;
        this.isRefused = true;
        this.warn(`the browser refused it with them: ${error.message}`);
      },
      () => undefined,
    );
    return module;
  }

  async isValid(): Promise<boolean> {
    const info = await this.module.getCompilationInfo().catch(() => undefined);
    return info?.messages.every((message) => message.type !== "error") ?? false;
  }

  /** Says that it runs as it would without us. */
  warn(cause: string): void {
    this.driver.note(this.engine.warning(cause));
  }
}

export const shaders = new WeakMap<GPUShaderModule, Shader>();

export function patchShaders(driver: Driver, isSoftware: boolean): void {
  patch(driver.device, "createShaderModule", (raw) => function (descriptor) {
    const label = descriptor.label ?? "";
    let rewritten;
    try {
      rewritten = new engine.Shader(driver.session, label, descriptor.code, isSoftware, this.limits.maxComputeWorkgroupStorageSize);
    } catch (error) {
      // A descriptor that makes no sense throws here as it would have.
      const module = raw.call(this, descriptor);
      driver.note(`${label || "a shader"} runs without prints, guards or checks: the rewriter failed: ${String(error)}`);
      return module;
    }
    const code = rewritten.pageText();
    const module = raw.call(this, code === undefined ? descriptor : changed(descriptor, { code }));
    const shader = new Shader(driver, rewritten, module);
    shaders.set(module, shader);
    queueMicrotask(driver.onNews);

    const [mistake, warning] = [rewritten.mistake(), rewritten.unreadWarning()];
    if (mistake !== undefined) reportMistake(module, descriptor.code, JSON.parse(mistake) as Mistake);
    if (warning !== undefined) {
      driver.hold(shader.isValid().then((isValid) => {
        if (isValid) driver.note(warning);
      }));
    }
    return module;
  });
}

/** Has the module give our account of a mistake in a debug call, as the browser gives its own of others. */
function reportMistake(module: GPUShaderModule, code: string, { message, line, column }: Mistake): void {
  const lines = code.split(/(?<=\n|\r(?!\n))/);
  // We count characters, and WebGPU counts UTF-16 units.
  const before = Array.from(lines[line - 1] ?? "").slice(0, column - 1).join("").length;
  const offset = lines.slice(0, line - 1).join("").length + before;
  const messages = [{ type: "error", message, lineNum: line, linePos: before + 1, offset, length: 1 } as const];
  patch(module, "getCompilationInfo", () => () => Promise.resolve({ messages }));
}
