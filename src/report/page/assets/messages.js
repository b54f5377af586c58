// The message list and its filters.

const LEVELS = ["debug", "info", "warn", "error"];

/** "3,0..8" as half-open ranges, one an axis; null if it is not of that form. */
function parseInvocation(text) {
  const bare = text.replace(/[[\]\s]/g, "").replace(/,$/, "");
  const axes = bare ? bare.split(",").map((axis) => /^(\d+)(?:\.\.(\d+))?$/.exec(axis)) : [];
  if (axes.length > 3 || axes.includes(null)) return null;
  return axes.map(([, low, high]) => [Number(low), high ? Number(high) : Number(low) + 1]);
}

class Messages {
  matches = new Uint32Array(outline.records);
  placeWidth = Math.min(32, largest(outline.sites, (site) => site.place.length));
  /** Set by a click on an invocation: a vertex and a pixel can have the same numbers. */
  stage = null;

  constructor(app) {
    this.app = app;
    this.list = new VirtualList($("message-list"), (i) => this.row(this.matches[i]), (i) => this.detail(this.matches[i]));
    setOptions($("level"), LEVELS.map((level, rank) => [rank, rank ? `${level} and up` : "all levels"]));
    setOptions($("site"), [["", "all sites"], ...outline.sites.map((site, i) => [i, `${site.place} ${site.title}`])]);
    $("invocation").addEventListener("input", () => (this.stage = null));
    for (const id of ["search", "level", "site", "invocation", "this-pass"]) {
      $(id).addEventListener("input", () => this.filter());
    }
    $("clear").addEventListener("click", () => this.show({}));
  }

  /** Replaces all filters. */
  show({ site = "", invocation = "", stage = null, thisPass = false }) {
    $("search").value = "";
    $("level").value = 0;
    $("site").value = site;
    $("invocation").value = invocation;
    $("this-pass").checked = thisPass;
    this.stage = stage;
    this.filter();
  }

  showInvocation(record) {
    this.show({ invocation: coordinatesOf(record).join(), stage: seriesOf(record).stage, thisPass: true });
  }

  setPass() {
    if ($("this-pass").checked) this.filter();
  }

  filter() {
    const needle = $("search").value.toLowerCase();
    const ranges = parseInvocation($("invocation").value);
    $("invocation").ariaInvalid = !ranges;
    const [level, site] = [Number($("level").value), $("site").value];
    const wanted = outline.series.map((series) =>
      (site === "" || series.site === Number(site)) &&
      LEVELS.indexOf(outline.sites[series.site].level) >= level &&
      (!this.stage || series.stage === this.stage));
    const { start, end } = ($("this-pass").checked && this.app.pass) || { start: 0, end: outline.records };
    const axes = [columns.x, columns.y, columns.z];
    let count = 0;
    records: for (let record = start; ranges && record < end; record++) {
      if (!wanted[columns.series[record]]) continue;
      for (let axis = 0; axis < ranges.length; axis++) {
        if (axes[axis][record] < ranges[axis][0] || axes[axis][record] >= ranges[axis][1]) continue records;
      }
      if (!needle || searchableText(record).includes(needle)) this.matches[count++] = record;
    }
    $("message-detail").hidden = true;
    $("message-count").value = ranges
      ? `${count.toLocaleString("en")} of ${counted(outline.records, "message")}`
      : "An invocation is up to three numbers or ranges, such as 3,0..8";
    this.list.reset(count);
  }

  row(record) {
    const { place, level, kind, failure, finding } = siteOf(record);
    const row = element("div", failure ? "row failed" : "row");
    if (outline.commands.length > 1) row.append(cell(commandOf(record).short, "dim"));
    row.append(cell(place, "dim", this.placeWidth), cell(invocationOf(record), "dim"));
    if (level !== "info") row.append(cell(finding ? kind : level, level));
    if (unitOf(record) !== undefined) row.append(cell(`unit ${unitOf(record)}`, "dim"));
    row.append(cell(messageOf(record), "message"));
    return row;
  }

  detail(record) {
    const [site, command] = [siteOf(record), commandOf(record)];
    const origin = `${site.place} in ${site.function} · ${seriesOf(record).stage} ${invocationOf(record)}`;
    const when = `${outline.passes[command.pass].title} · ${command.title}`;
    $("message-detail").replaceChildren(element("span", "dim", `${origin} · ${when}\n`), messageOf(record));
    const other = outline.others[record];
    if (other) $("message-detail").append("\n", this.end(site, coordinatesOf(record)), this.end(other, other.invocation));
    $("message-detail").hidden = false;
    this.app.source.show(site);
  }

  /** A button that goes to one end of a race. */
  end(place, invocation) {
    const button = element("button", "", `${place.place} [${invocation}]`);
    button.addEventListener("click", () => {
      this.app.source.show(place);
      $("source").scrollIntoView({ block: "nearest" });
    });
    return button;
  }
}
