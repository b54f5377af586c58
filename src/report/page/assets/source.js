// The text of one file, with counts in the margin.

const TOKENS = new RegExp([
  /(\/\/.*)/,
  /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/,
  /(@\w+|\b(?:fn|let|var|const|override|struct|alias|enable|if|else|switch|case|default|for|while|loop|break|continue|continuing|return|discard)\b)/,
].map((pattern) => pattern.source).join("|"));

function highlighted(line) {
  // `split` yields the text between tokens, then one entry for each group.
  const classes = ["", "comment", "string", "keyword"];
  const code = element("span", "cell");
  line.split(TOKENS).forEach((text, i) => text && code.append(element("span", classes[i % 4], text)));
  return code;
}

class Source {
  constructor(app) {
    this.list = new VirtualList($("source-list"), (i) => this.row(i), (i) => {
      // Picking a line again moves on to its next site.
      const sites = this.sitesAt.get(this.file.numbers[i]) ?? [];
      const current = sites.findIndex((site) => String(site) === $("site").value);
      if (sites.length) app.messages.show({ site: sites[(current + 1) % sites.length] });
    });
    setOptions($("file"), outline.files.map((file, i) => [i, file.name]));
    $("file").addEventListener("input", () => this.open(Number($("file").value)));
    $("source").hidden = !outline.files.length;
    if (outline.files.length) this.open(0);
  }

  open(index) {
    $("file").value = index;
    this.file = outline.files[index];
    this.sitesAt = new Map();
    outline.sites.forEach(({ file, line }, site) => {
      if (file === index) this.sitesAt.set(line, [...(this.sitesAt.get(line) ?? []), site]);
    });
    this.callsWidth = Math.max(5, largest([...this.sitesAt.keys()], (line) => this.calls(line).length));
    const runs = Object.values(this.file.runs);
    this.runsWidth = runs.length && Math.max(4, largest(runs, (text) => text.length));
    this.lineWidth = Math.max(4, String(this.file.numbers.at(-1)).length);
    this.list.reset(this.file.lines.length, this.margin("head", "runs", "calls", "line"));
  }

  show({ file, line }) {
    if (this.file !== outline.files[file]) this.open(file);
    this.list.select(this.file.numbers.indexOf(line), 5);
  }

  sites(line) {
    return (this.sitesAt.get(line) ?? []).map((site) => outline.sites[site]);
  }

  calls(line) {
    return this.sites(line).map((site) => site.calls).join(" + ");
  }

  margin(className, runs, calls, line) {
    const row = element("div", `row ${className}`);
    if (this.runsWidth) row.append(cell(runs, /^[0*]/.test(runs) ? "right warn" : "right dim", this.runsWidth));
    const colour = { failed: "count error", head: "" }[className] ?? "count";
    row.append(cell(calls, `right ${colour}`, this.callsWidth), cell(line, "right dim", this.lineWidth));
    return row;
  }

  row(index) {
    const line = this.file.numbers[index];
    const failed = this.sites(line).some((site) => site.failure);
    const row = this.margin(failed ? "failed" : "", this.file.runs[line] ?? "", this.calls(line), String(line));
    row.append(highlighted(this.file.lines[index]));
    return row;
  }
}
