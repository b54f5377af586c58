// The invocation filter: its text, and the test that the text stands for.

const INVOCATION_HELP = "An invocation is up to three numbers or ranges, such as 3,0..8";

/** "3,0..8" or "3 0..8" as half-open ranges, one an axis; null if it is not of that form. */
function parseAxes(text) {
  const parts = text.replace(/\s*\.\.\s*/g, "..").split(/[\s,[\]()]+/).filter(Boolean);
  const axes = parts.map((axis) => /^(\d+)(?:\.\.(\d+))?$/.exec(axis));
  if (axes.length > 3 || axes.includes(null)) return null;
  return axes.map(([, low, high]) => [Number(low), high ? Number(high) : Number(low) + 1]);
}

/** How a record's invocation compares with `[x, y, z]` in the order of the log. */
const compareInvocation = (record, [x, y = 0, z = 0]) =>
  columns.z[record] - z || columns.y[record] - y || columns.x[record] - x;

/**
 * Reads "3,0..8", "fragment 2,1", a folded row's "3,0 to 1,2", or "unit 4 to 7".
 * Gives the `stage`, if it names one, and a `test` of a record; or null.
 */
function parseInvocation(text) {
  const [, noun, rest] = /^\s*(compute|vertex|fragment|unit)?(.*)$/is.exec(text.toLowerCase());
  const ends = rest.split("to");
  if (ends.length > 2) return null;
  if (noun === "unit") {
    if (!ends.every((end) => /^\s*-?\d+\s*$/.test(end))) return null;
    const [low, high = low] = ends.map(Number);
    return { test: (record) => unitOf(record) >= low && unitOf(record) <= high };
  }
  const [first, last] = ends.map(parseAxes);
  if (!first || last === null) return null;
  if (last) {
    const [low, high] = [first, last].map((axes) => axes.map(([at]) => at));
    return { stage: noun, test: (record) => compareInvocation(record, low) >= 0 && compareInvocation(record, high) <= 0 };
  }
  const axes = [columns.x, columns.y, columns.z];
  const test = (record) => first.every(([low, high], axis) => axes[axis][record] >= low && axes[axis][record] < high);
  return { stage: noun, test: first.length ? test : () => true };
}

/** The filter for a record's invocation, or for `range` of its stage. A vertex and a pixel can have the same numbers. */
function invocationFilter(record, range = coordinatesOf(record).join()) {
  const { stage } = seriesOf(record);
  return outline.series.some((series) => series.stage !== stage) ? `${stage} ${range}` : range;
}
