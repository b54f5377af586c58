// The page that Vite builds. Each client is an ordinary program, which knows nothing of the debugger.

import { attach } from "wgsl-dbg";

const CLIENTS = {
  three: () => import("./client-three.js"),
  tfjs: () => import("./client-tfjs.js"),
  playcanvas: () => import("./client-playcanvas.js"),
  onnx: () => import("./client-onnx.js"),
};

/** Calls a function of a client, under the debugger unless `settings` is null. */
window.run = async (client, name, settings) => {
  const dbg = settings === null ? undefined : await attach(navigator.gpu, settings);
  dbg?.poll();
  const result = await (await CLIENTS[client]())[name](document.querySelector("canvas"));
  if (!dbg) return { result };
  const { records, notes, passes } = await dbg.read();
  return { result, records: [...records], notes, passes, memory: dbg.summary().memory };
};

window.attach = attach;
