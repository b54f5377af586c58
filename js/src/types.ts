// The data that the debugger gives. Its names are those of the JSON formats, and times are nanoseconds.

export type Level = "debug" | "info" | "warn" | "error";

/** A logged value. JSON has no NaN, infinity or 64-bit integer, so those may be strings. */
export type Value = number | boolean | string | Value[] | { [member: string]: Value };

interface Place {
  level: Level;
  /** The module's label, or the file that a `// dbg: line` comment names. */
  shader: string;
  function: string;
  line: number;
  message: string;
}

/** One message from one invocation. */
export interface Message extends Place {
  kind: "log" | "step" | "assert" | "hang" | "bounds" | "nan" | "division" | "input" | "overflow" | "race" | "barrier";
  stage: "compute" | "vertex" | "fragment";
  /** The global id, the pixel, or the vertex and instance. */
  invocation: number[];
  values: Value[];
  unit?: number;
  mark?: number;
  /** The other party to a race. */
  other?: { shader?: string; line: number; invocation: number[] };
  submission: number;
  pass: number;
  pass_label?: string;
  dispatch?: number;
  draw?: number;
  pipeline?: string;
}

/** The calls of one site that were counted but not kept. */
export interface Dropped extends Place {
  kind: "dropped";
  of: Message["kind"];
  count: number;
  pass?: number;
}

/** One line of `--format jsonl`. */
export type LogRecord = Message | Dropped;

export interface PassInfo {
  number: number;
  label: string | null;
  kind: "compute" | "render";
  frame: number;
  /** Null if timestamps did not measure it. Browsers round them, so a short pass may have none. */
  gpu_ns: number | null;
  /** Whether it ran a shader with our code in it, which takes time too. */
  instrumented: boolean;
  records: number;
}

export type Format =
  | "text" | "jsonl" | "table" | "summary" | "counts" | "report" | "markdown" | "json" | "trace" | "html" | "capture" | "lcov";

export interface Stats {
  count: number;
  min_ns: number;
  mean_ns: number;
  max_ns: number;
  p50_ns: number;
  p95_ns: number;
  p99_ns: number;
}

export interface MemoryTotals {
  buffers: number;
  buffer_bytes: number;
  textures: number;
  texture_bytes: number;
  peak_bytes: number;
  debugger_bytes: number;
}

/** The figures for an overlay. */
export interface Summary {
  /** How many frames have ended. */
  frame: number;
  frames: { last_ns: number; fps: number; time: Stats } | null;
  /** GPU times by pass label. */
  passes: { label: string; instrumented: boolean; gpu: Stats }[];
  memory: MemoryTotals;
  /** How many failures have come back so far, read or not. */
  failures: number;
  latest_failure: string | null;
}

export interface Allocation {
  label: string;
  category: "buffer" | "sampled_texture" | "render_target";
  bytes: number;
  usage: string;
  frame: number;
  texture: { format: string; size: [number, number, number]; dimensions: number; mips: number; samples: number } | null;
}

/** Every live buffer and texture. */
export interface Memory {
  totals: MemoryTotals;
  /** Largest first. */
  allocations: Allocation[];
  /** Labels that keep growing over frames. */
  leaks: { label: string; count: number; bytes: number; grown_bytes: number; frames: number }[];
}

/** A rewritten shader. */
export interface Instrumented {
  wgsl: string;
  /** Where its log must be bound, unless it has nothing to log. */
  binding: { group: number; binding: number } | null;
  entryPoints: EntryPoint[];
  warnings: string[];
}

export interface EntryPoint {
  name: string;
  stage: "compute" | "vertex" | "fragment";
  /** Whether it uses the log. */
  logs: boolean;
  /** Its own resources. A `size` counts one element of a runtime-sized array; `stride` is 0 if there is none. */
  resources: { name: string; group: number; binding: number; kind: "uniform" | "storage" | "other"; size: number; stride: number }[];
}
