// `import "wgsl-dbg/auto"`, before the page's own imports, attaches to `navigator.gpu`.

import { attach, type Debugger } from "./index.js";

declare global {
  /** The debugger, once it has loaded, for the browser's console. */
  var wgslDbg: Debugger | undefined;
  /** The settings for `wgsl-dbg/auto`, if they are set before it is imported. */
  var WGSL_DBG: string | undefined;
}

/** The page need not wait for it: its `requestAdapter` does. */
export const ready = attach(navigator.gpu, globalThis.WGSL_DBG).then((dbg) => (globalThis.wgslDbg = dbg));
