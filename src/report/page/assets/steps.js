// The stepper. page/steps.rs has worked out every value; this only looks them up.

const STOP = 1, TROUBLE = 2;

/** The steps of one invocation, numbered from 0. */
class Trace {
  constructor([head, values], variables) {
    Object.assign(this, head, { values, variables: variables[head.shader] });
  }

  flags(step) { return columns.stepFlags[this.column + step]; }
  depth(step) { return this.flags(step) >> 2; }
  site(step) { return siteOf(this.record + step); }
  message(step) { return messageOf(this.record + step); }

  /** The nearest step after `from`, or before it, that passes a test. */
  seek(from, direction, test) {
    for (let step = from + direction; step >= 0 && step < this.count; step += direction) if (test(step)) return step;
  }

  /** The step of each call, innermost first. */
  stack(step) {
    const caller = columns.stepCaller[this.column + step];
    return this.depth(step) && caller < step ? [step, ...this.stack(caller)] : [step];
  }

  /** The variables in scope at a step, and then those of the module. */
  scope(step) {
    const locals = new Map();
    for (let at = columns.stepVisible[this.column + step] - 1; at >= 0; at = this.variables[at].previous ?? -1) {
      if (!locals.has(this.variables[at].name)) locals.set(this.variables[at].name, at);
    }
    const globals = Object.keys(this.values).map(Number).filter((at) => this.variables[at].global);
    return [...[...locals.values()].reverse(), ...globals];
  }

  /** The last write to a variable before a step, and the text that it left. */
  lastWrite(variable, before) {
    const [steps, texts] = this.values[variable] ?? [[], []];
    let [low, high] = [0, steps.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (steps[middle] < before) low = middle + 1;
      else high = middle;
    }
    return { step: steps[low - 1], text: texts[low - 1] ?? "?" };
  }

  /** Gives, for any trace, its step at the same place as this one's, on the same visit. */
  matcher(step) {
    const site = this.site(step);
    let visits = 0;
    for (let at = 0; at <= step; at++) visits += this.site(at) === site;
    return (other) => {
      let left = visits;
      return other.seek(-1, 1, (at) => other.site(at) === site && --left === 0);
    };
  }

  /** The first step whose values differ from another's, and the last before their ways part. Their inputs do not count. */
  differences(other) {
    const next = (trace, from) => trace.seek(from, 1, (at) => trace.site(at).kind === "step");
    let [own, theirs, values] = [0, 0];
    for (;;) {
      const [a, b] = [next(this, own), next(other, theirs)];
      if (a === undefined || b === undefined) return { values };
      if (this.site(a) !== other.site(b)) return { values, ways: own };
      [own, theirs] = [a, b];
      if (values === undefined && this.message(a) !== other.message(b)) values = a;
    }
  }
}

class Stepper {
  /** Each move, by its button: its key, and the step that it leads to. */
  moves = {
    back: ["b", () => this.seek(-1, (at) => this.trace.flags(at) & STOP && this.trace.depth(at) <= this.depth)],
    in: ["i", () => this.seek(1, (at) => this.trace.flags(at) & STOP)],
    over: ["n", () => this.seek(1, (at) => this.trace.flags(at) & STOP && this.trace.depth(at) <= this.depth)],
    out: ["o", () => this.seek(1, (at) => this.trace.depth(at) < this.depth)],
    trouble: ["f", () => this.seek(1, (at) => this.trace.flags(at) & TROUBLE)],
    write: ["w", () => this.trace.lastWrite(this.variable, this.step).step],
  };

  constructor([traces, variables]) {
    this.traces = traces.map((trace) => new Trace(trace, variables));
    $("steps").hidden = false;
    this.source = new VirtualList($("step-source"), (i) => this.sourceRow(i), (i) => this.runTo(this.file.numbers[i]));
    this.listing = new VirtualList($("step-list"), (i) => this.stepRow(i), (i) => this.go(i));
    this.stack = new VirtualList($("step-stack"), (i) => this.frameRow(i), (i) => this.showFrame(i));
    this.scope = new VirtualList($("step-variables"), (i) => this.variableRow(i), (i) => this.follow(this.shown[i]));
    this.across = new VirtualList($("step-across"), (i) => this.peerRow(i), (i) => this.open(this.peers[i]));
    $("step-list").addEventListener("keydown", () => this.listing.selected !== this.step && this.go(this.listing.selected));

    const isAlone = this.traces.every(({ command }) => command === this.traces[0].command);
    const names = this.traces.map(({ name, command }, i) => [i, isAlone ? name : `${name}, ${command}`]);
    for (const id of ["step-trace", "step-other"]) setOptions($(id), names);
    $("step-other").value = Math.min(1, names.length - 1);
    $("step-compare").hidden = $("step-across").hidden = names.length < 2;
    $("step-trace").addEventListener("input", () => this.open(this.traces[$("step-trace").value]));
    $("step-other").addEventListener("input", () => this.compare());
    for (const what of ["values", "ways"]) $(`step-${what}`).addEventListener("click", () => this.go(this.differences[what]));
    for (const [name, [, target]] of Object.entries(this.moves)) $(`step-${name}`).addEventListener("click", () => this.go(target()));
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search]")) return;
      const move = Object.values(this.moves).find(([key]) => key === event.key);
      if (!move) return;
      this.go(move[1]());
      event.preventDefault();
    });
    this.open(this.traces[0]);
  }

  get depth() { return this.trace.depth(this.step); }
  seek(direction, test) { return this.trace.seek(this.step, direction, test); }

  /** Changes to another invocation, at the same place if it gets there. */
  open(trace, step = this.trace?.matcher(this.step)(trace)) {
    if (trace.shader !== this.trace?.shader) this.variable = undefined;
    this.trace = trace;
    $("step-trace").value = this.traces.indexOf(trace);
    this.peers = this.traces.filter(({ shader }) => shader === trace.shader);
    this.listing.reset(trace.count);
    this.compare();
    this.go(step ?? trace.seek(0, 1, (at) => trace.flags(at) & STOP) ?? 0);
  }

  /** Goes to a record of the log, if it is among the steps. */
  showRecord(record) {
    const trace = this.traces.find((trace) => record >= trace.record && record < trace.record + trace.count);
    if (trace) this.open(trace, record - trace.record);
  }

  compare() {
    this.differences = this.trace.differences(this.traces[$("step-other").value]);
    for (const what of ["values", "ways"]) $(`step-${what}`).disabled = this.differences[what] === undefined;
  }

  go(step) {
    if (step === undefined) return;
    const { count, all } = this.trace;
    this.step = step;
    $("step-number").value = `step ${step + 1} of ${all}${count < all ? `; the page has room for ${count}, an editor for all` : ""}`;
    this.listing.select(step, 3);
    this.frames = this.trace.stack(step);
    this.stack.reset(this.frames.length, element("div", "row head", "Calls"));
    this.showFrame(0);
  }

  /** Goes to the next statement on a line, or else to its first. */
  runTo(line) {
    const { trace } = this;
    const isThere = (at) => trace.flags(at) & STOP && trace.site(at).line === line && outline.files[trace.site(at).file] === this.file;
    this.go(this.seek(1, isThere) ?? trace.seek(-1, 1, isThere) ?? this.step);
  }

  showFrame(index) {
    const { file, line } = this.trace.site(this.frames[index]);
    this.stack.select(index);
    if (this.file !== outline.files[file]) {
      this.file = outline.files[file];
      this.source.reset(this.file.lines.length, element("div", "row head", this.file.name));
    }
    this.source.select(this.file.numbers.indexOf(line), 4);
    this.shown = this.trace.scope(this.frames[index]);
    this.scope.reset(this.shown.length, element("div", "row head", "Variables, before this step"));
    this.follow(this.variable);
  }

  /** Chooses the variable whose last write is sought, and which is shown across invocations. */
  follow(variable) {
    this.variable = variable;
    if (this.shown.includes(variable)) this.scope.select(this.shown.indexOf(variable));
    const title = variable === undefined ? "Pick a variable to see it in each invocation" : `${this.trace.variables[variable].name} here, in each invocation`;
    this.match = variable !== undefined && this.peers.length > 1 && this.trace.matcher(this.step);
    this.across.reset(this.match ? this.peers.length : 0, element("div", "row head", title));
    for (const [name, [, target]] of Object.entries(this.moves)) $(`step-${name}`).ariaDisabled = target() === undefined;
  }

  sourceRow(index) {
    return element("div", "row", cell(String(this.file.numbers[index]), "right dim", 4), highlighted(this.file.lines[index]));
  }

  stepRow(step) {
    const { line, kind, finding } = this.trace.site(step);
    const text = `${"  ".repeat(this.trace.depth(step))}${finding ? `${kind}: ` : ""}${this.trace.message(step)}`;
    return element("div", `row ${this.trace.flags(step) & TROUBLE ? "failed" : ""}`,
      cell(String(line), "right dim", 4), cell(text, kind === "log" ? "string" : ""));
  }

  frameRow(index) {
    const site = this.trace.site(this.frames[index]);
    return element("div", "row", cell(site.function), placeCell(site.place, "dim"));
  }

  variableRow(index) {
    const { name, global } = this.trace.variables[this.shown[index]];
    const row = element("div", "row", cell(name, "keyword"), cell(this.trace.lastWrite(this.shown[index], this.step).text));
    if (global === "shared") row.append(cell("as this invocation wrote it", "dim"));
    return row;
  }

  peerRow(index) {
    const peer = this.peers[index];
    const step = this.match(peer);
    const value = step === undefined ? cell("does not get here", "dim") : cell(peer.lastWrite(this.variable, step).text);
    return element("div", "row", cell(peer.name, "dim"), value);
  }
}
