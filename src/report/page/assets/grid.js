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
   */
  constructor({ series, field, records, layer, call }) {
    this.field = field;
    this.record = new Uint32Array(records.end - records.start);
    this.value = new Float64Array(this.record.length);
    const { x, y, z, command } = columns;
    let [previous, calls, hasPoint] = [-1, 0, false];
    for (let record = records.start; record < records.end; record++) {
      if (columns.series[record] !== series || z[record] !== layer) continue;
      // An invocation's records are neighbours.
      const again = previous >= 0 && x[previous] === x[record] && y[previous] === y[record] && command[previous] === command[record];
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
    this.place(outline.series[series].stage !== "fragment");
  }

  measure() {
    for (let point = 0; point < this.count; point++) {
      const value = this.value[point];
      if (Number.isNaN(value)) this.nans++;
      else if (!Number.isFinite(value)) this.infinities++;
      else {
        if (value < this.min) [this.min, this.minPoint] = [value, point];
        if (value > this.max) [this.max, this.maxPoint] = [value, point];
      }
    }
  }

  /** A one-dimensional dispatch is wrapped into rows whose length is a power of two. */
  place(mayWrap) {
    const records = this.record.subarray(0, this.count);
    this.x = records.map((record) => columns.x[record]);
    this.y = records.map((record) => columns.y[record]);
    this.bounds = this.findBounds();
    const { width, height } = this.bounds;
    this.wrap = mayWrap && height === 1 && width > 16 ? 2 ** Math.ceil(Math.log2(2 * width) / 2) : 0;
    if (!this.wrap) return;
    this.y = this.x.map((x) => x / this.wrap);
    this.x = this.x.map((x) => x % this.wrap);
    this.bounds = this.findBounds();
  }

  findBounds() {
    const [left, top] = [this.x, this.y].map((axis) => axis.reduce((a, b) => Math.min(a, b), axis[0] ?? 0));
    const [right, bottom] = [this.x, this.y].map((axis) => largest(axis, (n) => n));
    return { left, top, width: right - left + 1, height: bottom - top + 1 };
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
