// Loads the Rust side: the engine at once, and the reports when one is first asked for.

import * as engine from "./generated/engine.js";
import * as reports from "./generated/reports.js";
import { nodeProcess } from "./node.js";
import type { Format } from "./types.js";

/** Gives a function that loads a module once. Under Node it has done so by the time that it returns. */
function loader(bindings: typeof engine | typeof reports, url: URL): () => Promise<unknown> {
  let loading: Promise<unknown> | undefined;
  const fs = url.protocol === "file:" ? nodeProcess?.getBuiltinModule("node:fs") : undefined;
  return () =>
    (loading ??= fs ? Promise.resolve(bindings.initSync({ module: fs.readFileSync(url) })) : bindings.default({ module_or_path: url }));
}

// Bundlers know this form of `new URL`, and copy the file.
export const loadEngine = loader(engine, new URL("./engine_bg.wasm", import.meta.url));
export const loadReports = loader(reports, new URL("./reports_bg.wasm", import.meta.url));

/** A log in any format. For one that the engine cannot write, the reports must have been loaded. */
export function render(log: engine.Log, format: Format): string {
  return log.format(format) ?? reports.render(log.format("capture") ?? "", format);
}

export async function renderSoon(log: engine.Log, format: Format): Promise<string> {
  return log.format(format) ?? loadReports().then(() => render(log, format));
}
