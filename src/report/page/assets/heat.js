// The heat map's controls and read-out.

class Heat {
  plot = new Plot();

  constructor(app) {
    this.app = app;
    const { plot } = this;
    for (const id of ["heat-command", "heat-repeat", "heat-layer"]) $(id).addEventListener("input", () => this.rebuild());
    $("heat-field").addEventListener("input", () => this.setField());
    $("zoom-in").addEventListener("click", () => plot.zoomBy(2));
    $("zoom-out").addEventListener("click", () => plot.zoomBy(0.5));
    $("heat-ramp").style.background = `linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour})`)})`;
    plot.canvas.addEventListener("mousemove", (event) => this.describe(plot.pointAt(event)));
    plot.canvas.addEventListener("mouseleave", () => this.describe(plot.cursorPoint));
    plot.canvas.addEventListener("click", (event) => this.pick(plot.pointAt(event)));
    plot.canvas.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => plot.grid && plot.resize()).observe(plot.canvas);
  }

  setPass(pass) {
    this.pass = pass;
    const numbers = [], counts = [];
    // A failure keeps only a few examples, so a print makes the better first picture.
    const isFailure = (index) => outline.sites[outline.series[index].site].failure;
    for (const index of pass.series.toSorted((a, b) => isFailure(a) - isFailure(b))) {
      const { place, title, fields } = outline.series[index];
      fields.forEach(({ name }, field) => numbers.push([`${index} ${field}`, `${name} · ${place}`]));
      counts.push([String(index), `messages from ${title} · ${place}`]);
    }
    setOptions($("heat-field"), [...numbers, ...counts]);
    const parts = $("heat").querySelectorAll("select, button, label, canvas, p, .foot span");
    for (const part of parts) part.hidden = !counts.length;
    if (counts.length) this.setField();
    else $("heat-value").value = "This pass logged nothing";
  }

  setField() {
    [this.series, this.field] = $("heat-field").value.split(" ").map(Number);
    const site = outline.sites[outline.series[this.series].site];
    $("heat-note").hidden = site.kept === site.calls;
    $("heat-note").textContent = `Incomplete: the log kept ${site.kept} of this site's ${site.calls} messages.`;
    const commands = new Set();
    let [low, high] = [Infinity, 0];
    for (let record = this.pass.start; record < this.pass.end; record++) {
      if (columns.series[record] !== this.series) continue;
      commands.add(columns.command[record]);
      low = Math.min(low, columns.z[record]);
      high = Math.max(high, columns.z[record]);
    }
    // Draws add up to one picture; dispatches each have a grid of their own.
    const together = outline.series[this.series].stage === "fragment" ? [["", "all draws"]] : [];
    setOptions($("heat-command"), [...together, ...[...commands].map((i) => [i, outline.commands[i].title])]);
    $("heat-command").hidden = commands.size < 2;
    Object.assign($("heat-layer"), { min: low, max: high, value: clamp(Number($("heat-layer").value), low, high) });
    $("heat-layer-control").hidden = low === high;
    this.rebuild();
  }

  rebuild() {
    const grid = (this.plot.grid = new Grid({
      series: this.series,
      field: outline.series[this.series].fields[this.field] ?? null,
      records: outline.commands[$("heat-command").value] ?? this.pass,
      layer: Number($("heat-layer").value),
      call: Number($("heat-repeat").value),
    }));
    const calls = Array.from({ length: Math.min(grid.mostCalls, 256) }, (_, i) => [i + 1, `call ${i + 1}`]);
    const gone = $("heat-repeat").value > grid.mostCalls;
    setOptions($("heat-repeat"), [[0, "last call or NaN"], ...calls]);
    if (gone) return this.rebuild();
    $("heat-repeat").hidden = grid.mostCalls < 2 || !grid.field;
    $("heat-legend").hidden = grid.minPoint === undefined;
    if (grid.minPoint !== undefined) {
      $("heat-min").textContent = grid.text(grid.minPoint);
      $("heat-max").textContent = grid.text(grid.maxPoint);
    }
    $("heat-special").replaceChildren();
    for (const [count, name, colour] of [[grid.nans, "NaN", NAN_COLOUR], [grid.infinities, "inf", INFINITY_COLOUR]]) {
      const swatch = element("i", "");
      swatch.style.background = `rgb(${colour})`;
      if (count) $("heat-special").append(swatch, counted(count, name, name));
    }
    this.plot.layOut();
    this.describe(this.plot.cursorPoint);
  }

  describe(point) {
    const { grid } = this.plot;
    const shape = grid.wrap ? `rows of ${grid.wrap}` : `${grid.bounds.width} × ${grid.bounds.height}`;
    $("heat-value").value = point < 0
      ? `${counted(grid.count, "invocation")}, ${shape}`
      : `${invocationOf(grid.record[point])} = ${grid.text(point)}`;
  }

  pick(point) {
    if (point < 0) return;
    const { grid } = this.plot;
    this.plot.moveTo(grid.x[point], grid.y[point]);
    this.describe(point);
    this.app.showInvocation(grid.record[point]);
  }

  onKey(event) {
    const { plot } = this;
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const zoom = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (move) {
      const stride = plot.cursor ? plot.view.step * (event.shiftKey ? 10 : 1) : 0;
      const { x, y } = plot.cursor ?? { x: plot.view.left, y: plot.view.top };
      plot.moveTo(x + move[0] * stride, y + move[1] * stride);
      this.describe(plot.cursorPoint);
    } else if (zoom) plot.zoomBy(zoom);
    else if (event.key === "Enter") this.pick(plot.cursorPoint);
    else return;
    event.preventDefault();
  }
}
