// Small helpers. Text from the log enters the page only as text nodes, never as markup.

const $ = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** One line of text, `width` characters wide if that is given. */
function cell(text, className = "", width = 0) {
  const line = text.slice(0, 2000).replaceAll("\n", "↵") + (text.length > 2000 ? "…" : "");
  const node = element("span", `cell ${className}`, line);
  if (width) node.style.width = `${width}ch`;
  if (width && text.length > width) node.title = line;
  return node;
}

const PLACE_WIDTH = 28;

/** A `file:line`. A long one loses its start, so that the file's own name and the line stay. */
const shortPlace = (place) => (place.length > PLACE_WIDTH ? `…${place.slice(1 - PLACE_WIDTH)}` : place);

function placeCell(place, className, width) {
  const node = cell(shortPlace(place), className, width);
  if (place.length > PLACE_WIDTH) node.title = place;
  return node;
}

/** A bar that covers a share of its row, from `start` on. */
function track(start, share, className = "") {
  const bar = element("i", className);
  bar.style.left = `${100 * start}%`;
  bar.style.width = `${100 * share}%`;
  return element("span", "track", bar);
}

/** Fills a menu from [value, text] pairs, keeping its choice if that is still there. */
function setOptions(select, options) {
  const chosen = select.value;
  select.replaceChildren();
  for (const [value, text] of options) select.add(new Option(text, value));
  if (options.some(([value]) => String(value) === chosen)) select.value = chosen;
}

/** Scrolls the window as little as brings a panel into view. */
const reveal = (id) => $(id).scrollIntoView({ block: "nearest" });

const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const clamp = (n, low, high) => Math.max(low, Math.min(n, high));
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
