// The log, as page/mod.rs packs it: a JSON outline, and deflated columns with one entry a record.

let outline;
const columns = {};
const texts = [];

function inflate(script) {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const writer = writable.getWriter();
  writer.write(Uint8Array.fromBase64(script.textContent));
  writer.close();
  script.remove();
  return new Response(readable).arrayBuffer();
}

async function loadColumn(script) {
  const words = new Uint32Array(await inflate(script));
  for (let i = 1; i < words.length; i++) words[i] += words[i - 1];
  columns[script.dataset.column] = words;
}

async function loadText(script, index) {
  texts[index] = { bytes: await inflate(script) };
}

async function loadOutline() {
  const [passes, commands, rest] = JSON.parse(new TextDecoder().decode(await inflate($("outline"))));
  outline = { passes, commands, ...rest };
}

let traces;
async function loadTraces() {
  if ($("traces")) traces = JSON.parse(new TextDecoder().decode(await inflate($("traces"))));
}

const loadData = () => Promise.all([
  loadTraces(),
  loadOutline(),
  ...Array.from(document.querySelectorAll("[data-column]"), loadColumn),
  ...Array.from(document.querySelectorAll("[data-text]"), loadText),
]);

// A message is stored with its numbers marked, so that they need not be stored twice.
const NEXT_VALUE = 1, NUMBER = 2, HIDDEN_NUMBER = 3, NUMBER_END = "\x04";
const MARKS = /\x03[^\x04]*\x04|[\x01\x02\x04]/g;

/** The chunk that holds a record: its `text`, and where each of its lines `starts`. */
function chunkOf(record) {
  const chunk = texts[Math.floor(record / outline.chunk)];
  if (chunk.bytes) {
    chunk.text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(chunk.bytes);
    chunk.bytes = null;
    chunk.starts = new Uint32Array(outline.chunk + 1);
    for (let line = 0; line < outline.chunk; line++) {
      chunk.starts[line + 1] = chunk.text.indexOf("\0", chunk.starts[line]) + 1;
    }
  }
  return chunk;
}

function markedText(record) {
  const { text, starts } = chunkOf(record);
  const line = record % outline.chunk;
  return text.slice(starts[line], starts[line + 1] - 1);
}

const messageOf = (record) => markedText(record).replace(MARKS, "");

/** A record's message in lower case. Whole chunks are converted at once, which is several times faster. */
function searchableText(record) {
  const chunk = chunkOf(record);
  chunk.searchable ??= chunk.text.replace(MARKS, "").toLowerCase().split("\0");
  return chunk.searchable[record % outline.chunk];
}

/** The text of one number in one of a record's values; undefined past the end of a slice. */
function numberText(record, { value, index }) {
  const { text, starts } = chunkOf(record);
  const line = record % outline.chunk;
  for (let at = starts[line], current = -1; at < starts[line + 1] && current <= value; at++) {
    const code = text.charCodeAt(at);
    if (code === NEXT_VALUE) current++;
    else if (current === value && (code === NUMBER || code === HIDDEN_NUMBER) && index-- === 0) {
      return text.slice(at + 1, text.indexOf(NUMBER_END, at));
    }
  }
}

const NAMED_NUMBERS = new Map([["inf", Infinity], ["-inf", -Infinity], ["true", 1], ["false", 0]]);
function toNumber(text) {
  const number = Number(text);
  return Number.isNaN(number) ? NAMED_NUMBERS.get(text) ?? NaN : number;
}

const seriesOf = (record) => outline.series[columns.series[record]];
const siteOf = (record) => outline.sites[seriesOf(record).site];
const commandOf = (record) => outline.commands[columns.command[record]];

function coordinatesOf(record) {
  const all = [columns.x[record], columns.y[record], columns.z[record]];
  return seriesOf(record).stage === "compute" ? all : all.slice(0, 2);
}

function invocationOf(record) {
  const { x, y, z } = columns;
  return seriesOf(record).stage === "compute" ? `[${x[record]},${y[record]},${z[record]}]` : `[${x[record]},${y[record]}]`;
}

/** What to say of a pass that has no records. */
const silenceOf = ({ failures, dropped }) => [failures, dropped].filter(Boolean).join(", ");

/** The number given to `dbg_init`, if any. */
const unitOf = (record) =>
  columns.unit && [undefined, columns.unit[record], columns.unit[record] | 0][columns.unitForm[record]];
