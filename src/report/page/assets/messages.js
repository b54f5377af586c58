// The message list and its filters.

const LEVELS = ["debug", "info", "warn", "error"];

/** The word that a row shows before its message, if any. */
const tagOf = ({ finding, kind, level }) => (finding ? kind : level === "info" ? "" : level);

class Messages {
  matches = new Uint32Array(outline.records);
  placeWidth = Math.min(PLACE_WIDTH, largest(outline.sites, (site) => site.place.length));

  constructor(app) {
    this.app = app;
    this.list = new VirtualList($("message-list"), (i) => this.row(this.matches[i]), (i) => this.detail(this.matches[i]));
    setOptions($("level"), LEVELS.map((level, rank) => [rank, rank ? `${level} and up` : "all levels"]));
    setOptions($("site"), [["", "all sites"], ...outline.sites.map((site, i) => [i, `${shortPlace(site.place)} ${site.title}`])]);
    $("site").addEventListener("input", () => this.dropOtherStage());
    for (const id of ["search", "level", "site", "invocation", "this-pass"]) {
      $(id).addEventListener("input", () => this.filter());
    }
    $("clear").addEventListener("click", () => this.show({}));
  }

  /** Replaces all filters. */
  show({ site = "", invocation = "", thisPass = false }) {
    $("search").value = "";
    $("level").value = 0;
    $("site").value = site;
    $("invocation").value = invocation;
    $("this-pass").checked = thisPass;
    this.filter();
  }

  /** Choosing a vertex site after a pixel would leave nothing to show, so the pixel gives way. */
  dropOtherStage() {
    const { stage } = parseInvocation($("invocation").value) ?? {};
    const stages = outline.series.filter(({ site }) => String(site) === $("site").value).map((series) => series.stage);
    if (stage && stages.length && !stages.includes(stage)) $("invocation").value = "";
  }

  showInvocation(record) {
    this.show({ invocation: invocationFilter(record), thisPass: true });
  }

  /** Selects a record's row, if the filters let it through. */
  select(record) {
    const index = this.matches.subarray(0, this.list.count).indexOf(record);
    if (index >= 0) this.list.pick(index);
  }

  setPass() {
    if ($("this-pass").checked) this.filter();
  }

  filter() {
    const who = parseInvocation($("invocation").value);
    $("invocation").ariaInvalid = !who;
    const [level, site] = [Number($("level").value), $("site").value];
    const wanted = outline.series.map((series) =>
      (site === "" || series.site === Number(site)) &&
      LEVELS.indexOf(outline.sites[series.site].level) >= level &&
      (!who?.stage || series.stage === who.stage));
    const { start, end } = ($("this-pass").checked && this.app.pass) || { start: 0, end: outline.records };
    const isFound = this.search($("search").value.toLowerCase());
    let count = 0;
    for (let record = start; who && record < end; record++) {
      if (wanted[columns.series[record]] && who.test(record) && isFound(record)) this.matches[count++] = record;
    }
    $("message-detail").hidden = true;
    $("message-count").value = who ? `${count.toLocaleString("en")} of ${counted(outline.records, "message")}` : INVOCATION_HELP;
    this.list.reset(count);
  }

  /** A test of whether a record's row, in any of its cells, holds `needle`. */
  search(needle) {
    if (!needle) return () => true;
    const ofSeries = (text) => outline.series.map((series) => text(outline.sites[series.site]).toLowerCase());
    const [places, tags] = [ofSeries((site) => site.place), ofSeries((site) => (tagOf(site) ? `${tagOf(site)} ` : ""))];
    const passes = outline.commands.map(({ short }) => (outline.commands.length > 1 ? `${short} ` : ""));
    const unit = (record) => (unitOf(record) === undefined ? "" : `unit ${unitOf(record)} `);
    // A row is slow to put together. Only a needle with a space in it can run from one cell into the next.
    if (needle.includes(" ")) {
      return (record) => {
        const series = columns.series[record];
        const head = `${passes[columns.command[record]]}${places[series]} ${invocationOf(record)} ${tags[series]}`;
        return (head + unit(record) + searchableText(record)).includes(needle);
      };
    }
    const inSeries = places.map((place, series) => `${place} ${tags[series]}`.includes(needle));
    const inPass = passes.map((text) => text.includes(needle));
    const isNumbers = /^[\d,[\]]+$/.test(needle);
    return (record) => inSeries[columns.series[record]] || inPass[columns.command[record]] ||
      searchableText(record).includes(needle) || unit(record).includes(needle) ||
      (isNumbers && invocationOf(record).includes(needle));
  }

  row(record) {
    const site = siteOf(record);
    const row = element("div", site.failure ? "row failed" : "row");
    if (outline.commands.length > 1) row.append(cell(commandOf(record).short, "dim"));
    row.append(placeCell(site.place, "dim", this.placeWidth), cell(invocationOf(record), "dim"));
    if (tagOf(site)) row.append(cell(tagOf(site), site.level));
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
    // The list has just lost room to the detail.
    this.list.select(this.list.selected);
    this.app.source.show(site);
  }

  /** A button that goes to one end of a race. */
  end(place, invocation) {
    const button = element("button", "", `${place.place} [${invocation}]`);
    button.addEventListener("click", () => {
      this.app.source.show(place);
      reveal("source");
    });
    return button;
  }
}
