// Draws a Grid on the canvas, with zoom and a cursor.

const RAMP = [[38, 42, 110], [44, 104, 160], [38, 160, 150], [130, 205, 90], [250, 232, 60]];
const NAN_COLOUR = [255, 0, 170];
const INFINITY_COLOUR = [255, 120, 0];
const SHADES = Array.from({ length: 256 }, (_, shade) => {
  const at = (shade / 256) * (RAMP.length - 1);
  const [low, high] = RAMP.slice(Math.floor(at));
  return low.map((channel, i) => Math.round(channel + (high[i] - channel) * (at % 1)));
});

// Room on each side for the axes' labels.
const PADDING = { x: 48, y: 15 };

// The side of the square that stands for a point whose own cell is too small to see or hit.
const MARKER = 7;

class Plot {
  canvas = $("heat-canvas");
  zoom = 1;
  /** The x and y of an invocation. It outlives the grid, to follow that invocation from pass to pass. */
  chosen = null;
  /** The position in the middle of the view, once it has been dragged. */
  centre = null;

  /** The chosen invocation's position on this grid. */
  get cursor() {
    return this.chosen && this.grid.positionOf(this.chosen);
  }

  colour(value) {
    const { min, max } = this.grid;
    if (!Number.isFinite(value)) return Number.isNaN(value) ? NAN_COLOUR : INFINITY_COLOUR;
    // Halved, so that the widest range of an f64 does not overflow.
    return SHADES[Math.round(255 * ((value / 2 - min / 2) / (max / 2 - min / 2) || 0))];
  }

  resize() {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth !== this.view.clientWidth || clientHeight !== this.view.clientHeight) this.layOut();
  }

  /** Chooses the part of the grid in view: `across` × `down` cells of `size` pixels and `step` invocations. */
  layOut() {
    const { clientWidth, clientHeight } = this.canvas;
    const room = { x: Math.max(1, clientWidth - 2 * PADDING.x), y: Math.max(1, clientHeight - 2 * PADDING.y) };
    const { left, top, width, height } = this.grid.bounds;
    const scale = Math.min(96, this.zoom * Math.min(room.x / width, room.y / height));
    const step = Math.ceil(1 / scale);
    const size = scale >= 8 ? Math.floor(scale) : scale * step;
    const across = clamp(Math.floor(room.x / size + 1e-6), 1, Math.ceil(width / step));
    const down = clamp(Math.floor(room.y / size + 1e-6), 1, Math.ceil(height / step));
    const centre = this.centre ?? this.cursor ?? { x: left + width / 2, y: top + height / 2 };
    const origin = (middle, span, low, extent) => clamp(Math.round(middle - span / 2), low, low + extent - span);
    this.view = {
      step, size, across, down, clientWidth, clientHeight,
      left: origin(centre.x, across * step, left, width),
      top: origin(centre.y, down * step, top, height),
      marginX: Math.floor((clientWidth - across * size) / 2),
      marginY: Math.floor((clientHeight - down * size) / 2),
    };
    this.cells = this.grid.cells(this.view);
    this.markers = size < MARKER - 2 ? this.findMarkers() : [];
    const image = new ImageData(across, down);
    this.cells.forEach((point, i) => {
      if (point >= 0) image.data.set(this.colour(this.grid.value[point]), 4 * i);
      else image.data.fill(128, 4 * i, 4 * i + 3);
      image.data[4 * i + 3] = point >= 0 ? 255 : 28;
    });
    this.picture = new OffscreenCanvas(across, down);
    this.picture.getContext("2d").putImageData(image, 0, 0);
    this.draw();
  }

  /** The cells that get a marker, the most urgent last: points that stand alone, or among finite ones as a NaN. */
  findMarkers() {
    const { cells, view: { across, down }, grid: { value } } = this;
    const rank = (x, y) => {
      const point = x >= 0 && y >= 0 && x < across && y < down ? cells[y * across + x] : -1;
      return point < 0 ? -1 : urgency(value[point]);
    };
    const markers = [];
    cells.forEach((point, cell) => {
      if (point < 0) return;
      const [x, y, own] = [cell % across, Math.floor(cell / across), urgency(value[point])];
      const peers = [[-1, 0], [1, 0], [0, -1], [0, 1]].filter(([dx, dy]) => rank(x + dx, y + dy) >= own);
      if (peers.length < 2) markers.push(cell);
    });
    return markers.sort((a, b) => urgency(value[cells[a]]) - urgency(value[cells[b]]));
  }

  /** The middle of a cell, in pixels from the picture's corner. */
  middle(cell) {
    const { size, across } = this.view;
    return [((cell % across) + 0.5) * size, (Math.floor(cell / across) + 0.5) * size];
  }

  draw() {
    const { canvas, view: { size, across, down, marginX, marginY } } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(marginX, marginY);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.picture, 0, 0, across * size, down * size);
    Object.assign(pen, { font: "11px sans-serif", textAlign: "center", textBaseline: "middle" });
    this.drawAxes(pen);
    for (const cell of this.markers) {
      const [x, y] = this.middle(cell);
      pen.fillStyle = `rgb(${this.colour(this.grid.value[this.cells[cell]])})`;
      pen.strokeStyle = "#7d8793";
      pen.fillRect(x - MARKER / 2, y - MARKER / 2, MARKER, MARKER);
      pen.strokeRect(x - MARKER / 2, y - MARKER / 2, MARKER, MARKER);
    }
    if (size >= 24) {
      this.cells.forEach((point, cell) => {
        if (point < 0 || pen.measureText(this.grid.text(point)).width >= size - 2) return;
        pen.fillStyle = this.colour(this.grid.value[point])[1] > 135 ? "#000" : "#fff";
        pen.fillText(this.grid.text(point), ...this.middle(cell));
      });
    }
    if (this.cursorCell < 0) return;
    const [[x, y], side] = [this.middle(this.cursorCell), Math.max(size, MARKER) + 4];
    for (const [strokeStyle, lineWidth] of [["#000", 4], ["#fff", 2]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(x - side / 2, y - side / 2, side, side);
    }
  }

  /** Numbers every few columns and rows. A wrapped row has the number of its first invocation. */
  drawAxes(pen) {
    const { left, top, step, size, across, down } = this.view;
    const ticks = (origin, cells, gap, label) => {
      const every = 2 ** Math.max(0, Math.ceil(Math.log2((gap * step) / size)));
      for (let n = Math.ceil(origin / every) * every; n < origin + cells * step; n += every) {
        label(n, (Math.floor((n - origin) / step) + 0.5) * size);
      }
    };
    pen.save();
    pen.fillStyle = "#7d8793";
    ticks(left, across, 48, (x, at) => pen.fillText(this.grid.wrap ? `+${x}` : x, at, -8));
    pen.textAlign = "right";
    ticks(top, down, 28, (y, at) => pen.fillText(y * (this.grid.wrap || 1), -5, at));
    pen.restore();
  }

  cell(x, y) {
    const { across, down } = this.view;
    return x >= 0 && y >= 0 && x < across && y < down ? Math.floor(y) * across + Math.floor(x) : -1;
  }

  get cursorCell() {
    const { left, top, step } = this.view;
    return this.cursor ? this.cell((this.cursor.x - left) / step, (this.cursor.y - top) / step) : -1;
  }

  /** The point under a mouse event, or -1. All of a marker stands for its point. */
  pointAt({ offsetX, offsetY }) {
    const { size, marginX, marginY } = this.view;
    const [x, y] = [offsetX - marginX, offsetY - marginY];
    const covers = (cell) => this.middle(cell).every((at, axis) => Math.abs(at - [x, y][axis]) <= MARKER / 2 + 1);
    return this.cells[this.markers.findLast(covers) ?? this.cell(x / size, y / size)] ?? -1;
  }

  /** The chosen invocation's own point, or -1. */
  get cursorPoint() {
    return this.chosen ? this.grid.pointOf(this.chosen) : -1;
  }

  /** Puts the cursor at a position. Where a cell holds many invocations, it goes to the one that is shown. */
  moveTo(x, y) {
    const { left, top, width, height } = this.grid.bounds;
    this.choose(this.grid.invocationAt({ x: clamp(x, left, left + width - 1), y: clamp(y, top, top + height - 1) }));
    const shown = this.cells[this.cursorCell] ?? -1;
    if (shown >= 0 && this.view.step > 1) this.choose(this.grid.invocationAt({ x: this.grid.x[shown], y: this.grid.y[shown] }));
  }

  choose(invocation) {
    this.chosen = invocation;
    if (this.cursorCell >= 0) return this.draw();
    this.centre = null;
    this.layOut();
  }

  /** Shows the grid as `from` did, moved by some pixels. */
  drag(from, dx, dy) {
    const { left, top, across, down, step, size } = from;
    this.centre = { x: left + (across / 2 - dx / size) * step, y: top + (down / 2 - dy / size) * step };
    this.layOut();
  }

  zoomBy(factor) {
    if (this.cursorCell >= 0) this.centre = null;
    if (factor < 1 || this.view.size < 96) this.zoom = Math.max(1, this.zoom * factor);
    this.layOut();
  }
}
