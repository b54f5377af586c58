// For `<script src="…/script.js" data-settings="check=all">`, before the page's own scripts. A module would run too
// late for those that are not modules, so this holds `requestAdapter` back until the debugger has loaded.

import type * as Library from "./index.js";

const { src, dataset } = document.currentScript as HTMLScriptElement;
const gpu = navigator.gpu as GPU | undefined;
if (gpu) {
  const ready = (import(new URL("index.js", src).href) as Promise<typeof Library>)
    .finally(() => Reflect.deleteProperty(gpu, "requestAdapter"))
    .then(async ({ attach }) => (globalThis.wgslDbg = await attach(gpu, dataset.settings)))
    .catch(reportError);
  gpu.requestAdapter = (options) => ready.then(() => gpu.requestAdapter(options));
}
