// The million messages, in TypeGPU. Its plugin has to compile this file.

import tgpu, { d } from "typegpu";

export function prepare(device, count) {
  const root = tgpu.initFromDevice({ device, unstable_logOptions: { logCountLimit: count, logSizeLimit: 12 } });
  const pipeline = root.createGuardedComputePipeline((x) => {
    "use gpu";
    console.log("hello", x, -d.i32(x), d.f32(x) * 0.5);
  });
  return () => pipeline.dispatchThreads(count);
}
