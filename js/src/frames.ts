// Finds where a page's frames end. WebGPU has no `present`: a canvas is shown once the task that drew to it is over.

import { patch } from "./patch.js";

export function watchFrames(endFrame: () => void): void {
  if (typeof GPUCanvasContext === "undefined") return;
  /** The texture that each canvas has had in this frame. */
  const drawn = new Map<GPUCanvasContext, GPUTexture>();
  let timer: number | undefined;
  const end = () => {
    clearTimeout(timer);
    drawn.clear();
    endFrame();
  };
  patch(GPUCanvasContext.prototype, "getCurrentTexture", (raw) => function () {
    const texture = raw.call(this);
    // On a busy page the next frame may begin before the timer has had its turn.
    if ((drawn.get(this) ?? texture) !== texture) end();
    if (drawn.size === 0) timer = setTimeout(end);
    drawn.set(this, texture);
    return texture;
  });
}
