// The heat map's controls and read-out.

// The calls that the menu lists. A box beside it takes any later one.
const MENU_CALLS = 256;
// How far the pointer moves, in pixels, before a press is a drag and no click.
const DRAG_DISTANCE = 4;

class Heat {
  plot = new Plot();

  constructor(app) {
    this.app = app;
    const { plot } = this;
    $("heat-repeat").addEventListener("input", () => ($("heat-call").value = Number($("heat-repeat").value) || ""));
    for (const id of ["heat-command", "heat-repeat", "heat-call", "heat-layer", "heat-wrap"]) {
      $(id).addEventListener("input", () => this.rebuild());
    }
    $("heat-elsewhere").addEventListener("click", () => {
      app.showInvocation(this.elsewhere);
      this.showRecord(this.elsewhere, this.field);
    });
    $("heat-field").addEventListener("input", () => this.setField());
    $("zoom-in").addEventListener("click", () => plot.zoomBy(2));
    $("zoom-out").addEventListener("click", () => plot.zoomBy(0.5));
    $("heat-ramp").style.background = `linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour})`)})`;
    plot.canvas.addEventListener("pointerdown", (event) => {
      this.press = { x: event.clientX, y: event.clientY, view: plot.view, isDrag: false };
      plot.canvas.setPointerCapture(event.pointerId);
    });
    plot.canvas.addEventListener("pointermove", (event) => this.onMove(event));
    plot.canvas.addEventListener("mouseleave", () => this.describe(plot.cursorPoint));
    plot.canvas.addEventListener("click", (event) => this.press?.isDrag || this.pick(plot.pointAt(event)));
    plot.canvas.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => plot.grid && plot.resize()).observe(plot.canvas);
  }

  setPass(pass) {
    this.pass = pass;
    this.plot.centre = null;
    const numbers = [], counts = [];
    // A failure covers only a part of the grid, so a print makes the better first picture.
    const isFailure = (index) => outline.sites[outline.series[index].site].failure;
    for (const index of pass.series.toSorted((a, b) => isFailure(a) - isFailure(b))) {
      const { place, title, fields } = outline.series[index];
      fields.forEach(({ name }, field) => numbers.push([`${index} ${field}`, `${name} · ${shortPlace(place)}`]));
      counts.push([String(index), `messages from ${title} · ${shortPlace(place)}`]);
    }
    setOptions($("heat-field"), [...numbers, ...counts]);
    const parts = $("heat").querySelectorAll("select, button, label, canvas, p, .foot span");
    for (const part of parts) part.hidden = !counts.length;
    if (counts.length) this.setField();
    else $("heat-value").value = silenceOf(pass) || "This pass logged nothing";
  }

  setField() {
    [this.series, this.field] = $("heat-field").value.split(" ").map(Number);
    const { site: index, stage } = outline.series[this.series];
    const site = outline.sites[index];
    const [kept, calls] = site.lostSomewhere ? [site.kept, site.calls] : this.pass.incomplete[index] ?? [];
    const scope = site.lostSomewhere ? "" : " in this pass";
    $("heat-note").hidden = kept === calls;
    $("heat-note").textContent = `Incomplete: the log kept ${kept} of this site's ${calls} messages${scope}.`;
    const commands = new Set();
    let [low, high, hasRows] = [Infinity, 0, false];
    for (let record = this.pass.start; record < this.pass.end; record++) {
      hasRows ||= columns.y[record] > 0 && seriesOf(record).stage === stage;
      if (columns.series[record] !== this.series) continue;
      commands.add(columns.command[record]);
      low = Math.min(low, columns.z[record]);
      high = Math.max(high, columns.z[record]);
    }
    // Draws add up to one picture; dispatches each have a grid of their own.
    const together = stage === "fragment" ? [["", "all draws"]] : [];
    setOptions($("heat-command"), [...together, ...[...commands].map((i) => [i, outline.commands[i].title])]);
    $("heat-command").hidden = commands.size < 2;
    Object.assign($("heat-layer"), { min: low, max: high, value: clamp(Number($("heat-layer").value), low, high) });
    $("heat-layer-control").hidden = low === high;
    $("heat-wrap").checked = !hasRows && (stage === "vertex" || (stage === "compute" && site.flat));
    this.rebuild();
  }

  /** Shows a record: its site, dispatch, layer and invocation, and `field` if that is given. */
  showRecord(record, field = 0) {
    const series = columns.series[record];
    $("heat-field").value = outline.series[series].fields[field] ? `${series} ${field}` : String(series);
    $("heat-layer").value = columns.z[record];
    $("heat-call").value = "";
    this.setField();
    if ($("heat-command").value !== "") $("heat-command").value = columns.command[record];
    this.rebuild();
    this.plot.choose({ x: columns.x[record], y: columns.y[record] });
    this.describe(this.plot.cursorPoint);
  }

  rebuild() {
    const view = {
      series: this.series,
      field: outline.series[this.series].fields[this.field] ?? null,
      records: outline.commands[$("heat-command").value] ?? this.pass,
      layer: Number($("heat-layer").value),
      call: Math.max(0, Math.floor(Number($("heat-call").value))),
      wraps: $("heat-wrap").checked,
    };
    const grid = (this.plot.grid = new Grid(view));
    if (view.call > grid.mostCalls) {
      $("heat-call").value = "";
      return this.rebuild();
    }
    const calls = Array.from({ length: Math.min(grid.mostCalls, MENU_CALLS) }, (_, i) => i + 1);
    if (view.call > MENU_CALLS) calls.push(view.call);
    setOptions($("heat-repeat"), [[0, "last call or NaN"], ...calls.map((call) => [call, `call ${call}`])]);
    $("heat-repeat").value = view.call;
    $("heat-repeat").hidden = grid.mostCalls < 2 || !grid.field;
    $("heat-call-control").hidden = grid.mostCalls <= MENU_CALLS || !grid.field;
    $("heat-calls").textContent = `of ${($("heat-call").max = grid.mostCalls)}`;
    $("heat-wrap-control").hidden = !grid.isRow;
    this.findElsewhere(view);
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

  /** Offers the NaNs and infinities of this number that lie in the pass's other layers and dispatches. */
  findElsewhere({ series, field, records, layer }) {
    let count = 0;
    for (let record = this.pass.end - 1; field && record >= this.pass.start; record--) {
      const isShown = columns.z[record] === layer && record >= records.start && record < records.end;
      if (isShown || columns.series[record] !== series || Number.isFinite(toNumber(numberText(record, field) ?? "0"))) continue;
      [count, this.elsewhere] = [count + 1, record];
    }
    $("heat-elsewhere").hidden = !count;
    if (!count) return;
    const [z, command] = [columns.z[this.elsewhere], commandOf(this.elsewhere)];
    $("heat-elsewhere").textContent = `${counted(count, "NaN or inf", "NaN or inf")} elsewhere, first in ${z === layer ? command.title : `z = ${z}`}`;
  }

  onMove(event) {
    const { plot, press } = this;
    if (!event.buttons || !press) return this.describe(plot.pointAt(event));
    const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
    press.isDrag ||= Math.hypot(dx, dy) > DRAG_DISTANCE;
    if (press.isDrag) plot.drag(press.view, dx, dy);
  }

  describe(point) {
    const { grid } = this.plot;
    if (point >= 0) {
      $("heat-value").value = `${invocationOf(grid.record[point])} = ${grid.text(point)}`;
      return;
    }
    const shape = grid.wrap ? `rows of ${grid.wrap}` : `${grid.bounds.width} × ${grid.bounds.height}`;
    const { chosen } = this.plot;
    const missing = chosen && this.plot.cursorPoint < 0 ? `; nothing from ${chosen.x},${chosen.y}` : "";
    $("heat-value").value = `${counted(grid.count, "invocation")}, ${shape}${missing}`;
  }

  pick(point) {
    if (point < 0) return;
    const record = this.plot.grid.record[point];
    this.plot.choose({ x: columns.x[record], y: columns.y[record] });
    this.describe(point);
    this.app.showInvocation(record);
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
