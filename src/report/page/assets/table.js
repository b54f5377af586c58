// One pass's table. Rows were grouped and folded when the page was written.

class Table {
  constructor(app) {
    this.list = new VirtualList($("table-list"), (i) => this.row(this.table.start + i), (i) => {
      app.messages.show({ invocation: this.filterOf(this.table.start + i), thisPass: true });
    });
  }

  /** The invocation filter for all that a line stands for: one invocation or unit, or those folded into it. */
  filterOf(line) {
    // Only the first line of a row has its headings.
    while (!markedText(outline.records + line)) line--;
    const record = columns.cellRecord[columns.lineCells[line]];
    const who = this.table.titles.findIndex(([, title]) => title === "invocation" || title === "unit");
    const range = markedText(outline.records + line).split("\t")[who].replace(/^[a-z]+ |[[\]]/g, "");
    return unitOf(record) === undefined ? invocationFilter(record, range) : `unit ${range}`;
  }

  setPass(pass) {
    const { table, title } = pass;
    this.table = table;
    const silence = silenceOf(pass) ? `${title}: ${silenceOf(pass)}` : `${title} logged nothing`;
    $("table-count").value = table.end > table.start ? title : silence;
    const head = (half, className) => this.cells(className, table.titles.map((title) => title[half]), half ? cell : placeCell);
    this.list.reset(table.end - table.start, head(0, "row head dim"), head(1, "row head"));
  }

  /** Selects the row that holds a record, or the one into which its row was folded. */
  show(record) {
    const { start, end } = this.table;
    let [found, nearest] = [-1, -1];
    for (let line = start; line < end; line++) {
      for (let i = columns.lineCells[line]; i < columns.lineCells[line + 1]; i++) {
        const other = columns.cellRecord[i];
        if (other > nearest && other <= record) [found, nearest] = [line - start, other];
      }
    }
    // Units are not in the log's order, so the nearest record says nothing about them.
    const sure = nearest === record || (found >= 0 && (unitOf(record) ?? unitOf(nearest)) === undefined);
    if (sure) this.list.select(found, 3);
  }

  cells(className, texts, make = cell) {
    const { keys, widths } = this.table;
    return element("div", className, ...texts.map((text, i) => make(text, i < keys ? "dim" : "", widths[i])));
  }

  row(line) {
    const { titles, keys, columnOf } = this.table;
    // Each line's row headings follow the messages in the text chunks.
    const headings = markedText(outline.records + line).split("\t");
    const texts = titles.map((_, i) => (i < keys && headings[i]) || "");
    for (let i = columns.lineCells[line]; i < columns.lineCells[line + 1]; i++) {
      const record = columns.cellRecord[i];
      const { column, prefix } = seriesOf(record);
      const message = messageOf(record);
      texts[keys + columnOf[column]] = message.startsWith(prefix) ? message.slice(prefix.length) : message;
    }
    return this.cells("row", texts);
  }
}
