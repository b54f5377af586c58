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

class Plot {
  canvas = $("heat-canvas");
  zoom = 1;
  /** A position on the grid. It outlives the grid, to follow one invocation from pass to pass. */
  cursor = null;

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
    const centre = this.cursor ?? { x: left + width / 2, y: top + height / 2 };
    const origin = (middle, span, low, extent) => clamp(Math.round(middle - span / 2), low, low + extent - span);
    this.view = {
      step, size, across, down, clientWidth, clientHeight,
      left: origin(centre.x, across * step, left, width),
      top: origin(centre.y, down * step, top, height),
      marginX: Math.floor((clientWidth - across * size) / 2),
      marginY: Math.floor((clientHeight - down * size) / 2),
    };
    this.cells = this.grid.cells(this.view);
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
    const corner = (cell) => [(cell % across) * size, Math.floor(cell / across) * size];
    this.cells.forEach((point, cell) => {
      if (point < 0) return;
      const [x, y] = corner(cell);
      const value = this.grid.value[point];
      const colour = this.colour(value);
      // A lone NaN must catch the eye however small the cells are.
      if (size < 2 && !Number.isFinite(value)) {
        pen.fillStyle = `rgb(${colour})`;
        pen.fillRect(x - 1, y - 1, 3, 3);
      } else if (size >= 24 && pen.measureText(this.grid.text(point)).width < size - 2) {
        pen.fillStyle = colour[1] > 135 ? "#000" : "#fff";
        pen.fillText(this.grid.text(point), x + size / 2, y + size / 2);
      }
    });
    if (this.cursorCell < 0) return;
    const [x, y] = corner(this.cursorCell);
    for (const [strokeStyle, lineWidth] of [["#000", 4], ["#fff", 2]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(x - 2, y - 2, size + 4, size + 4);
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

  /** The point under a mouse event, or -1. */
  pointAt({ offsetX, offsetY }) {
    const { size, marginX, marginY } = this.view;
    return this.cells[this.cell((offsetX - marginX) / size, (offsetY - marginY) / size)] ?? -1;
  }

  /** The point at the cursor itself, else the one that its cell shows, or -1. */
  get cursorPoint() {
    const { cursor, grid } = this;
    const exact = cursor ? grid.x.findLastIndex((x, point) => x === cursor.x && grid.y[point] === cursor.y) : -1;
    return exact >= 0 ? exact : this.cells[this.cursorCell] ?? -1;
  }

  moveTo(x, y) {
    const { left, top, width, height } = this.grid.bounds;
    this.cursor = { x: clamp(x, left, left + width - 1), y: clamp(y, top, top + height - 1) };
    if (this.cursorCell < 0) this.layOut();
    else this.draw();
  }

  zoomBy(factor) {
    if (factor < 1 || this.view.size < 96) this.zoom = Math.max(1, this.zoom * factor);
    this.layOut();
  }
}
