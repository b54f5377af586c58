// One debugger's devices, and how each log gets to somebody: a read, a callback or the console.

import type { Driver } from "./driver.js";
import * as engine from "./generated/engine.js";
import { Log, ReadError } from "./log.js";
import { nodeProcess } from "./node.js";
import type { Format, Level, Summary, Value } from "./types.js";
import { loadReports, render, renderSoon } from "./wasm.js";

interface ConsoleLine {
  level: Level;
  text: string;
  /** The values that can be opened: vectors, matrices, arrays and structs. */
  objects: Value[];
}

function show(lines: string): void {
  for (const { level, text, objects } of JSON.parse(lines) as ConsoleLine[]) {
    // A `%` in the first argument would be taken for a specifier.
    console[level === "info" ? "log" : level](...(text.includes("%") ? ["%s", text] : [text]), ...objects);
  }
}

export class Session {
  readonly engine = new engine.Session();
  onLog?: (log: Log) => void;
  onFrame?: (summary: Summary) => void;
  readonly #drivers = new Set<Driver>();
  /** The reads that are waiting, to which whatever arrives belongs. */
  #reads = 0;

  /** It holds `gpu` because Node's WebGPU crashes if that is collected while a read is on its way. */
  constructor(readonly gpu: GPU) {}

  add(driver: Driver): void {
    this.#drivers.add(driver);
    void driver.device.lost.then(() => this.#drivers.delete(driver));
  }

  /** Waits for all that has been submitted. Says whether all of it came. */
  async drain(): Promise<boolean> {
    return (await Promise.all(Array.from(this.#drivers, (driver) => driver.drain()))).every(Boolean);
  }

  async read(): Promise<Log> {
    this.engine.stopEcho();
    this.#reads++;
    await this.drain().finally(() => this.#reads--);
    const log = this.#take(true);
    if (this.engine.takeLoss()) throw new ReadError("the device was lost, and with it whatever had not been read back", log);
    return log;
  }

  poll(): Log {
    this.engine.stopEcho();
    const log = this.#take(false);
    this.#want(true);
    return log;
  }

  endFrame(): void {
    this.engine.endFrame();
    this.#want(false);
    this.onFrame?.(this.summary());
  }

  summary(): Summary {
    return JSON.parse(this.engine.summary()) as Summary;
  }

  async report(format: Format): Promise<string> {
    await this.drain();
    const log = this.engine.report();
    return renderSoon(log, format).finally(() => {
      log.free();
    });
  }

  /** Hands what has arrived to the callback, or to the console if the page has never read. */
  deliver(): void {
    for (const log of this.engine.takeOverflow()) {
      if (this.onLog) this.onLog(new Log(log));
      else show(this.engine.consoleLines(log));
    }
    if (this.#reads > 0 || !this.engine.hasUnread()) return;
    if (this.onLog) {
      this.#take(false);
      return;
    }
    const echo = this.engine.takeEcho(false);
    if (echo) show(this.engine.consoleLines(echo));
  }

  #want(isPoll: boolean): void {
    for (const driver of this.#drivers) {
      driver.engine.want(isPoll);
      if (driver.engine.wantsFetch()) driver.collectSoon();
    }
  }

  #take(isComplete: boolean): Log {
    const taken = this.engine.takeLog(isComplete);
    const log = new Log(taken);
    if (!taken.isEmpty()) this.onLog?.(log);
    return log;
  }

  /** Node is about to exit: prints what is unread, and writes the reports. Says whether the status must be a failing one. */
  end(): boolean {
    // `process.exit` leaves no turn of the event loop in which a buffer could be mapped.
    const isCutShort = [...this.#drivers].some((driver) => !driver.engine.isIdle());
    if (isCutShort) this.engine.note("the process exited before its last messages were read back: await dbg.read() first");
    const mustFail = this.engine.end(isCutShort);
    const unread = this.engine.takeEcho(true);
    if (unread) show(this.engine.consoleLines(unread));
    show(this.engine.lastConsoleLines());
    for (const [file, format] of JSON.parse(this.engine.reportFiles()) as [string, Format][]) {
      try {
        void loadReports();
        nodeProcess?.getBuiltinModule("node:fs").writeFileSync(file, render(this.engine.report(), format));
      } catch (error) {
        console.error(`cannot write ${file}: ${String(error)}`);
      }
    }
    return mustFail;
  }
}

const sessions: Session[] = [];

/** Under Node, has the session end when the process does. */
export function endAtExit(session: Session): void {
  const process = nodeProcess;
  if (!process || sessions.push(session) > 1) return;
  // Times alone are fetched only now and then, and a report should have the last ones too.
  process.once("beforeExit", () => {
    sessions.forEach((each) => void each.drain());
  });
  process.once("exit", (status) => {
    if (sessions.map((each) => each.end()).includes(true) && status === 0) process.exitCode = 1;
  });
}
