// A small panel over the page: frame time, pass times, memory and failures, and the choice of a pixel.

import type { Summary } from "./types.js";

const REFRESH_MS = 250;
const MOST_PASSES = 8;

const STYLE = `
  :host { all: initial; }
  section {
    position: fixed; top: 8px; right: 8px; z-index: 2147483647; box-sizing: border-box; width: 19rem; max-width: 90vw;
    padding: 8px 10px; border-radius: 6px; background: #14161ae6; color: #e8eaed; font: 12px/1.5 ui-monospace, monospace;
  }
  table { width: 100%; table-layout: fixed; border-collapse: collapse; font: inherit; color: inherit; }
  th, td { padding: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; font-weight: normal; text-align: left; }
  td { width: 55%; text-align: right; }
  .pass th { padding-left: 1ch; color: #aab0b8; }
  p { margin: 4px 0 0; color: #ff9b8f; overflow-wrap: anywhere; max-height: 6em; overflow: auto; }
  button { margin: 6px 6px 0 0; padding: 2px 8px; border: 1px solid #69707a; border-radius: 4px; background: none; color: inherit; font: inherit; cursor: pointer; }
  button[aria-pressed="true"] { background: #e8eaed; color: #14161a; }`;

/** What the overlay needs of a debugger. */
interface Source {
  summary(): Summary;
  set(key: string, value: string): void;
  clearFilters(): void;
}

const milliseconds = (ns: number) => `${(ns / 1e6).toFixed(2)} ms`;
const mebibytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

function element<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function rows({ frames, passes, memory, failures }: Summary): HTMLElement[] {
  const row = (name: string, value: string, className = "") =>
    Object.assign(element("tr", element("th", name), element("td", value)), { className, title: name });
  const slowest = [...passes].sort((a, b) => b.gpu.p50_ns - a.gpu.p50_ns).slice(0, MOST_PASSES);
  return [
    row("frame", frames ? `${milliseconds(frames.time.p50_ns)}, ${frames.fps.toFixed(0)} fps` : "none yet"),
    ...slowest.map(({ label, gpu }) => row(label || "(no label)", milliseconds(gpu.p50_ns), "pass")),
    row("buffers", `${memory.buffers}, ${mebibytes(memory.buffer_bytes)}`),
    row("textures", `${memory.textures}, ${mebibytes(memory.texture_bytes)}`),
    row("failures", failures.toLocaleString("en")),
  ];
}

/** The pixel of the canvas's own grid that is under the pointer. */
function pixelAt(canvas: HTMLCanvasElement, { offsetX, offsetY }: MouseEvent): string {
  const style = getComputedStyle(canvas);
  const along = (offset: number, before: string, after: string, box: number, pixels: number) => {
    const share = (offset - parseFloat(before)) / (box - parseFloat(before) - parseFloat(after));
    return Math.min(pixels - 1, Math.max(0, Math.floor(share * pixels)));
  };
  const x = along(offsetX, style.paddingLeft, style.paddingRight, canvas.clientWidth, canvas.width);
  return `${x},${along(offsetY, style.paddingTop, style.paddingBottom, canvas.clientHeight, canvas.height)}`;
}

/** Shows the overlay, and gives the function that takes it away. */
export function showOverlay(source: Source): () => void {
  const [table, failure] = [element("table"), element("p")];
  const [pick, clear] = [element("button", "Pick a pixel"), element("button", "All pixels")];
  const panel = element("section", table, failure, pick, clear);
  panel.ariaLabel = "wgsl-dbg";
  const host = element("div");
  const shadow = host.attachShadow({ mode: "open" });
  // Unlike a style element, this is allowed by any content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(panel);
  document.documentElement.append(host);

  const showChoice = (isPicking: boolean, pixel?: string) => {
    pick.ariaPressed = String(isPicking);
    pick.textContent = isPicking ? "Click the canvas" : pixel ? `pixel=${pixel}` : "Pick a pixel";
    clear.hidden = pixel === undefined && !isPicking;
  };
  showChoice(false);
  pick.onclick = () => {
    showChoice(true);
  };
  clear.onclick = () => {
    source.clearFilters();
    showChoice(false);
  };
  const onPointer = (event: PointerEvent) => {
    const [target] = event.composedPath();
    if (pick.ariaPressed !== "true" || !(target instanceof HTMLCanvasElement)) return;
    // The page should not also move its camera.
    event.stopImmediatePropagation();
    const pixel = pixelAt(target, event);
    source.set("pixel", pixel);
    showChoice(false, pixel);
  };
  addEventListener("pointerdown", onPointer, true);

  const refresh = () => {
    const summary = source.summary();
    table.replaceChildren(...rows(summary));
    failure.hidden = summary.latest_failure === null;
    failure.textContent = summary.latest_failure;
  };
  refresh();
  const timer = setInterval(refresh, REFRESH_MS);
  return () => {
    clearInterval(timer);
    removeEventListener("pointerdown", onPointer, true);
    host.remove();
  };
}
