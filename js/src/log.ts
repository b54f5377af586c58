// What a read gives.

import type * as engine from "./generated/engine.js";
import type { Format, LogRecord, PassInfo } from "./types.js";
import { render, renderSoon } from "./wasm.js";

/** How many records are made at a time. */
const CHUNK = 1024;

/** An array whose records are made when they are first touched, so that a million cost nothing until then. */
function lazyRecords(listing: engine.Listing): LogRecord[] {
  const chunk = (start: number) => JSON.parse(listing.slice(start, CHUNK)) as LogRecord[];
  const length = listing.length();
  if (length <= CHUNK) {
    const all = chunk(0);
    listing.free();
    return all;
  }
  const records = new Array<LogRecord>(length);
  const isMade = new Uint8Array(Math.ceil(length / CHUNK));
  const make = (index: number) => {
    const number = Math.floor(index / CHUNK);
    if (index >= length || isMade[number] !== 0) return;
    isMade[number] = 1;
    chunk(number * CHUNK).forEach((record, offset) => (records[number * CHUNK + offset] = record));
  };
  const touch = (key: string | symbol) => {
    if (typeof key === "string") make(Number(key));
    return records;
  };
  return new Proxy(records, {
    get: (_, key) => Reflect.get(touch(key), key) as unknown,
    has: (_, key) => key in touch(key),
    set: (_, key, value) => Reflect.set(touch(key), key, value),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(touch(key), key),
    ownKeys() {
      for (let index = 0; index < length; index += CHUNK) make(index);
      return Reflect.ownKeys(records);
    },
  });
}

/** What the shaders said since the read before, in the order of pass, dispatch or draw, and invocation. */
export class Log {
  readonly #log: engine.Log;
  #records?: LogRecord[];

  /** @internal */
  constructor(log: engine.Log) {
    this.#log = log;
  }

  /** The objects of `--format jsonl`: each message, and then the counts of those that were dropped. */
  get records(): LogRecord[] {
    return (this.#records ??= lazyRecords(this.#log.listed()));
  }

  /** The passes that ran, with their times. */
  get passes(): PassInfo[] {
    return JSON.parse(this.#log.passes()) as PassInfo[];
  }

  /** Warnings from the debugger itself. */
  get notes(): string[] {
    return this.#log.notes();
  }

  /** Throws if any assert, loop guard or check failed, or if no pass has been seen at all. */
  ensureOk(): void {
    const failure = this.#log.failure();
    if (failure !== undefined) throw new Error(failure);
  }

  toString(): string {
    return render(this.#log, "text");
  }

  /** The log in any of the program's formats. */
  format(format: Format): Promise<string> {
    return renderSoon(this.#log, format);
  }
}

/** A read that could not finish. */
export class ReadError extends Error {
  override name = "ReadError";

  constructor(
    message: string,
    /** What had arrived. No later read has it. */
    readonly log: Log,
  ) {
    super(message);
  }
}
