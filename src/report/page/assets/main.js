// Ties the panels together: the sliders, the failures, the theme.

class App {
  /** Runs of passes that share a frame. */
  frames = [];
  frameOfPass = outline.passes.map(({ frame }, index) => {
    if (this.frames.at(-1)?.number !== frame) this.frames.push({ number: frame, start: index });
    this.frames.at(-1).end = index + 1;
    return this.frames.length - 1;
  });

  messages = new Messages(this);
  source = new Source(this);
  table = new Table(this);
  heat = new Heat(this);
  timeline = new Timeline(this);
  stepper = traces && new Stepper(traces);

  constructor() {
    $("pass").max = outline.passes.length - 1;
    $("pass").addEventListener("input", () => this.setPass($("pass").valueAsNumber));
    $("frame").max = this.frames.length - 1;
    $("frame-control").hidden = this.frames.length < 2;
    $("frame").addEventListener("input", () => this.setFrame(this.frames[$("frame").value]));
    $("scrubber").hidden = outline.passes.length < 2;
    for (const id of ["heat", "table", "timeline"]) $(id).hidden = !outline.passes.length;

    $("facts").textContent = outline.facts.join(" · ");
    document.title = [...outline.files.slice(0, 1).map(({ name }) => name), "wgsl-dbg"].join(" · ");
    $("buffers").hidden = !outline.buffers.length;
    $("buffer-text").textContent = outline.buffers.map((text) =>
      (text.length > 1e5 ? `${text.slice(0, 1e5)}… (the text form has the rest)` : text)).join("\n");
    $("notes").hidden = !outline.notes.length;
    for (const note of outline.notes) $("notes").append(element("li", "", note));
    this.listFailures();
    showMemory(outline.memory);
    this.messages.filter();
    const firstWords = outline.records ? commandOf(outline.failures[0]?.example ?? 0).pass : 0;
    if (outline.passes.length) this.setPass(outline.failures[0]?.pass ?? firstWords);
    if (outline.sites.length) this.source.show(outline.sites[outline.failures[0]?.site ?? 0]);
  }

  setPass(index) {
    if (this.pass === outline.passes[index]) return;
    this.pass = outline.passes[index];
    $("pass").value = this.passIndex = index;
    $("pass-name").value = $("pass").ariaValueText = this.pass.title;
    $("frame").value = this.frameOfPass[index];
    $("frame-name").value = $("frame").ariaValueText = this.pass.frame;
    for (const panel of [this.messages, this.table, this.heat]) panel.setPass(this.pass);
    this.timeline.setPass(this.frames[this.frameOfPass[index]], index);
  }

  /** Moves to the pass that has the same place in another frame. */
  setFrame({ start, end }) {
    const place = this.passIndex - this.frames[this.frameOfPass[this.passIndex]].start;
    this.setPass(Math.min(start + place, end - 1));
  }

  showInvocation(record) {
    this.messages.showInvocation(record);
    this.table.show(record);
  }

  listFailures() {
    $("failures").hidden = !outline.failures.length;
    const width = Math.min(PLACE_WIDTH, largest(outline.failures, ({ site }) => outline.sites[site].place.length));
    for (const failure of outline.failures) {
      const site = outline.sites[failure.site];
      const button = element("button", "",
        cell(site.kind, `count ${site.level}`), cell(`${failure.count}×`), placeCell(site.place, "dim", width));
      if (outline.passes.length > 1) button.append(cell(failure.where, "dim"));
      button.append(cell(failure.text));
      button.addEventListener("click", () => this.showFailure(failure));
      $("failure-list").append(button);
    }
  }

  /** Moves every panel, and the window, to a failure's example. */
  showFailure({ site, pass, example }) {
    if (example !== null) pass = commandOf(example).pass;
    if (pass !== null) this.setPass(pass);
    this.messages.show({ site });
    this.source.show(outline.sites[site]);
    if (example === null) return reveal("source");
    this.stepper?.showRecord(example);
    this.heat.showRecord(example);
    this.table.show(example);
    this.messages.select(example);
    // As much of the source as leaves the heat map and the messages in view.
    for (const id of ["source", "messages", "heat", "steps"]) reveal(id);
  }
}

function setDark(dark) {
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
  $("theme").ariaPressed = dark;
}

setDark(matchMedia("(prefers-color-scheme: dark)").matches);
$("theme").addEventListener("click", () => setDark($("theme").ariaPressed !== "true"));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input[type=search]")) return;
  $("search").focus();
  event.preventDefault();
});

try {
  await loadData();
  document.querySelector("main").hidden = false;
  new App();
  $("status").hidden = true;
} catch (error) {
  $("status").textContent = `This page could not be opened: ${error}. It needs a current browser.`;
  throw error;
}
