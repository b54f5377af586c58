// The pass timeline and the memory panel. Every figure arrives already formatted.

class Timeline {
  constructor(app) {
    $("timeline-note").value = $("timeline-note").title = outline.frames ?? "Durations are measured, starts estimated";
    this.list = new VirtualList($("timeline-list"), (i) => this.row(this.passes[i]), (i) => {
      app.setPass(this.frame.start + i);
    });
  }

  /** Shows the passes of one frame, with one of them selected. */
  setPass(frame, index) {
    if (frame !== this.frame) {
      this.frame = frame;
      this.passes = outline.passes.slice(frame.start, frame.end);
      const spans = this.passes.flatMap(({ span }) => (span ? [span] : []));
      this.origin = spans.reduce((first, [start]) => Math.min(first, start), Infinity);
      this.length = largest(spans, ([start, length]) => start + length - this.origin) || 1;
      this.titleWidth = Math.min(30, largest(this.passes, (pass) => pass.title.length));
      this.countWidth = counted(largest(this.passes, (pass) => pass.end - pass.start) || 2, "message").length + 1;
      this.failuresWidth = largest(this.passes, (pass) => pass.failures?.length ?? 0);
      this.timeWidth = largest(this.passes, (pass) => pass.time.length);
      this.list.reset(this.passes.length);
    }
    this.list.select(index - frame.start);
  }

  row({ title, time, span, instrumented, start, end, failures }) {
    const bar = span
      ? track((span[0] - this.origin) / this.length, span[1] / this.length, instrumented ? "" : "second")
      : element("span", "track");
    const row = element("div", failures ? "row failed" : "row", cell(title, "", this.titleWidth), bar,
      cell(time, "right", this.timeWidth), cell(counted(end - start, "message"), "right dim", this.countWidth));
    if (this.failuresWidth) row.append(cell(failures ?? "", "right error", this.failuresWidth));
    return row;
  }
}

function showMemory({ note, labels, history, caption }) {
  $("memory-note").textContent = note;
  const most = largest(labels, (label) => label.bytes) || 1;
  const width = Math.min(30, largest(labels, (label) => label.label.length));
  const detail = ({ count, leak }) => leak ?? counted(count, "allocation");
  const detailWidth = largest(labels, (label) => detail(label).length);
  new VirtualList($("memory-list"), (i) => {
    const { label, bytes, size, leak } = labels[i];
    return element("div", leak ? "row failed" : "row", cell(label, "", width), track(0, bytes / most),
      cell(size, "right", 10), cell(detail(labels[i]), leak ? "error" : "dim", detailWidth));
  }).reset(labels.length);

  $("memory-chart").hidden = history.length < 2;
  $("memory-caption").textContent = caption;
  if (history.length < 2) return;
  const [first, last] = [history[0][0], history.at(-1)[0]];
  const top = largest(history, ([, buffers, textures]) => buffers + textures) || 1;
  const area = (height) => {
    const points = history.map((sample) =>
      `${(100 * (sample[0] - first)) / (last - first || 1)},${100 - (100 * height(sample)) / top}`);
    return `0,100 ${points.join(" ")} 100,100`;
  };
  $("memory-total").setAttribute("points", area(([, buffers, textures]) => buffers + textures));
  $("memory-buffers").setAttribute("points", area(([, buffers]) => buffers));
}
