// The handle that `attach` gives.

import type { Log } from "./log.js";
import { showOverlay } from "./overlay.js";
import type { Session } from "./session.js";
import type { Format, Memory, Summary } from "./types.js";

/** Reads logs, changes settings, and gives timing and memory. Each record is read once. */
export class Debugger {
  readonly #session: Session;
  #hideOverlay?: () => void;

  /** @internal */
  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * Waits for all submitted passes, and gives what they logged since the last read. From the first read on,
   * messages no longer go to the console. It rejects with a `ReadError` if a device was lost with some of them.
   */
  read(): Promise<Log> {
    return this.#session.read();
  }

  /** Gives what has arrived, without waiting. In a frame loop, records come a frame or two late. */
  poll(): Log {
    return this.#session.poll();
  }

  /** Has `callback` called with every log, in place of the console and of any earlier callback. */
  onLog(callback: (log: Log) => void): void {
    this.#session.onLog = callback;
  }

  /**
   * Changes one setting, or throws an error that lists the choices. Filters apply to the passes begun afterwards,
   * and keys that add code, such as `check`, to the shader modules made afterwards.
   */
  set(key: string, value: string | number = ""): void {
    this.#session.engine.apply([`${key}=${value}`]);
  }

  /** Lets every invocation print again. */
  clearFilters(): void {
    this.#session.engine.clearFilters();
  }

  /** Ends a frame. A page that draws to a canvas need not call it. */
  endFrame(): void {
    this.#session.endFrame();
  }

  /** Has `subscriber` called at the end of every frame, in place of any earlier one. */
  onFrame(subscriber: (summary: Summary) => void): void {
    this.#session.onFrame = subscriber;
  }

  /** Frame times, pass times, memory totals and failures. */
  summary(): Summary {
    return this.#session.summary();
  }

  /** Every buffer and texture that has been neither destroyed nor collected. */
  memory(): Memory {
    return JSON.parse(this.#session.engine.memory()) as Memory;
  }

  /**
   * The run so far, read or not: by default as a web page. `"capture"` gives a file that `wgsl-dbg view` opens.
   * It has the latest 32 MiB of logs, and examples of the failures before those.
   */
  report(format: Format = "html"): Promise<string> {
    return this.#session.report(format);
  }

  /** Shows or hides a panel with frame time, pass times, memory and failures. It needs a document. */
  overlay(isShown = true): void {
    this.#hideOverlay?.();
    this.#hideOverlay = isShown ? showOverlay(this) : undefined;
  }

  /** Stops printing, timing and tracking for good. What was encoded before can still be read. */
  detach(): void {
    this.set("off");
  }
}
