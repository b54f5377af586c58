// The shader's text, with counts in the margin.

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
    this.list = new VirtualList($("source-list"), (i) => this.row(i + 1), (i) => {
      // Picking a line again moves on to its next site.
      const sites = this.sitesAt.get(i + 1) ?? [];
      const current = sites.findIndex((site) => String(site) === $("site").value);
      if (sites.length) app.messages.show({ site: sites[(current + 1) % sites.length] });
    });
    setOptions($("shader"), outline.shaders.map((shader, i) => [i, shader.name]));
    $("shader").addEventListener("input", () => this.open(Number($("shader").value)));
    $("source").hidden = !outline.shaders.length;
    if (outline.shaders.length) this.open(0);
  }

  open(index) {
    $("shader").value = index;
    this.shader = outline.shaders[index];
    this.sitesAt = new Map();
    outline.sites.forEach(({ shader, line }, site) => {
      if (shader === index) this.sitesAt.set(line, [...(this.sitesAt.get(line) ?? []), site]);
    });
    this.callsWidth = Math.max(5, largest([...this.sitesAt.keys()], (line) => this.calls(line).length));
    const runs = Object.values(this.shader.runs);
    this.runsWidth = runs.length && Math.max(4, largest(runs, (text) => text.length));
    this.lineWidth = Math.max(4, String(this.shader.lines.length).length);
    this.list.reset(this.shader.lines.length, this.margin("head", "runs", "calls", "line"));
  }

  show({ shader, line }) {
    if (this.shader !== outline.shaders[shader]) this.open(shader);
    this.list.select(line - 1, 5);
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

  row(line) {
    const failed = this.sites(line).some((site) => site.failure);
    const row = this.margin(failed ? "failed" : "", this.shader.runs[line] ?? "", this.calls(line), String(line));
    row.append(highlighted(this.shader.lines[line - 1]));
    return row;
  }
}
