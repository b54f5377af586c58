// One number for each invocation, laid out on a plane and reduced to what fits a canvas.

/** How much a value needs to be seen when several share a cell. */
const urgency = (value) => (Number.isNaN(value) ? 2 : Number.isFinite(value) ? 0 : 1);

class Grid {
  count = 0;
  mostCalls = 0;
  min = Infinity;
  max = -Infinity;
  nans = 0;
  infinities = 0;

  /**
   * `field` is null to count messages. `records` gives the `start` and `end` of a pass or command.
   * `call` picks one of each invocation's calls, from 1; 0 picks the last, unless an earlier one was not finite.
   * `wraps` lets a single row of invocations be broken into several.
   */
  constructor({ series, field, records, layer, call, wraps }) {
    this.field = field;
    this.record = new Uint32Array(records.end - records.start);
    this.value = new Float64Array(this.record.length);
    const { x, y, z, command } = columns;
    let [previous, calls, hasPoint] = [-1, 0, false];
    for (let record = records.start; record < records.end; record++) {
      if (columns.series[record] !== series || z[record] !== layer) continue;
      // An invocation's records are neighbours.
      const again = x[previous] === x[record] && y[previous] === y[record] && command[previous] === command[record];
      previous = record;
      calls = again ? calls + 1 : 1;
      hasPoint &&= again;
      this.mostCalls = Math.max(this.mostCalls, calls);
      if (field && call && call !== calls) continue;
      const text = field ? numberText(record, field) : calls;
      if (text === undefined) continue;
      const value = toNumber(text);
      if (!hasPoint) this.count++;
      else if (urgency(value) < urgency(this.value[this.count - 1])) continue;
      hasPoint = true;
      this.record[this.count - 1] = record;
      this.value[this.count - 1] = value;
    }
    this.measure();
    this.place(0);
    // A one-dimensional dispatch is wrapped into rows whose length is a power of two.
    const { width, height, top } = this.bounds;
    this.row = top;
    this.isRow = height === 1 && width > 16;
    if (this.isRow && wraps) this.place(2 ** Math.ceil(Math.log2(2 * width) / 2));
  }

  /** Where an invocation is, or would be, on the plane; null if a wrapped row has no place for it. */
  positionOf({ x, y }) {
    if (!this.wrap) return { x, y };
    return y === this.row ? { x: x % this.wrap, y: Math.floor(x / this.wrap) } : null;
  }

  /** The invocation at a position on the plane. */
  invocationAt({ x, y }) {
    return this.wrap ? { x: y * this.wrap + x, y: this.row } : { x, y };
  }

  /** The point of an invocation, or -1. */
  pointOf({ x, y }) {
    return this.record.subarray(0, this.count).findLastIndex((record) => columns.x[record] === x && columns.y[record] === y);
  }

  measure() {
    for (let point = 0; point < this.count; point++) {
      const value = this.value[point];
      if (Number.isNaN(value)) this.nans++;
      else if (!Number.isFinite(value)) this.infinities++;
      else {
        if (value < this.min) this.min = this.value[(this.minPoint = point)];
        if (value > this.max) this.max = this.value[(this.maxPoint = point)];
      }
    }
  }

  /** Gives each point its position, in rows of `wrap` invocations unless that is 0. */
  place(wrap) {
    this.wrap = wrap;
    const [xs, ys] = ([this.x, this.y] = [new Uint32Array(this.count), new Uint32Array(this.count)]);
    let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
    for (let point = 0; point < this.count; point++) {
      const record = this.record[point];
      xs[point] = wrap ? columns.x[record] % wrap : columns.x[record];
      ys[point] = wrap ? columns.x[record] / wrap : columns.y[record];
      left = Math.min(left, xs[point]);
      right = Math.max(right, xs[point]);
      top = Math.min(top, ys[point]);
      bottom = Math.max(bottom, ys[point]);
    }
    if (!this.count) left = top = 0;
    this.bounds = { left, top, width: right - left + 1, height: bottom - top + 1 };
  }

  text(point) {
    return this.field ? numberText(this.record[point], this.field) : String(this.value[point]);
  }

  /** The point that each cell of `step` × `step` invocations shows, or -1. A NaN is never hidden. */
  cells({ left, top, across, down, step }) {
    const cells = new Int32Array(across * down).fill(-1);
    for (let point = 0; point < this.count; point++) {
      const x = Math.floor((this.x[point] - left) / step);
      const y = Math.floor((this.y[point] - top) / step);
      if (x < 0 || y < 0 || x >= across || y >= down) continue;
      const held = cells[y * across + x];
      if (held < 0 || urgency(this.value[point]) >= urgency(this.value[held])) cells[y * across + x] = point;
    }
    return cells;
  }
}
