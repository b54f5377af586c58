// A list that draws only the rows in view, so that its length costs nothing.

const ROW = 22;
// Browsers cap an element's height. Longer lists scroll in proportion.
const MAX_HEIGHT = 12e6;

class VirtualList {
  count = 0;
  selected = -1;
  first = 0;

  /** `renderRow(index)` gives a row's element; `onPick(index)` follows a click or Enter. */
  constructor(node, renderRow, onPick = () => {}) {
    Object.assign(this, { node, renderRow, onPick });
    this.head = element("div", "");
    this.body = element("div", "");
    this.rows = element("div", "rows", this.head, this.body);
    this.spacer = element("div", "", element("div", "window", this.rows));
    node.append(this.spacer);
    node.classList.add("list");
    node.role = "listbox";
    node.tabIndex = 0;
    node.addEventListener("scroll", () => this.draw());
    node.addEventListener("keydown", (event) => this.onKey(event));
    this.body.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (row && getSelection().isCollapsed) this.pick(Number(row.dataset.index));
    });
    new ResizeObserver(() => this.draw()).observe(node);
  }

  reset(count, ...head) {
    Object.assign(this, { count, selected: -1 });
    this.head.replaceChildren(...head);
    this.spacer.style.height = `${Math.min((count + head.length) * ROW, MAX_HEIGHT)}px`;
    this.node.scrollTop = 0;
    this.draw();
  }

  get visible() {
    return Math.max(1, Math.floor(this.node.clientHeight / ROW) - this.head.childElementCount);
  }

  get lastTop() {
    return Math.max(0, this.count - this.visible);
  }

  get scrollRange() {
    return Math.max(0, this.spacer.offsetHeight - this.node.clientHeight);
  }

  /** Finds the first row in view, which depends on the list's height too. */
  locate() {
    const { scrollRange } = this;
    this.first = scrollRange && Math.round(Math.min(1, this.node.scrollTop / scrollRange) * this.lastTop);
  }

  draw() {
    const { visible } = this;
    this.locate();
    this.rows.style.maxHeight = `${this.node.clientHeight}px`;
    this.node.removeAttribute("aria-activedescendant");
    const rows = [];
    for (let index = this.first; index < Math.min(this.count, this.first + visible + 1); index++) {
      const row = this.renderRow(index);
      const chosen = index === this.selected;
      Object.assign(row, { role: "option", ariaSelected: chosen, ariaPosInSet: index + 1, ariaSetSize: this.count });
      row.dataset.index = index;
      if (chosen) this.node.setAttribute("aria-activedescendant", (row.id = `${this.node.id}-${index}`));
      rows.push(row);
    }
    this.body.replaceChildren(...rows);
  }

  /** Highlights a row, and scrolls so that it and `context` rows either side are in view. */
  select(index, context = 0) {
    this.selected = index;
    this.locate();
    context = Math.min(context, (this.visible - 1) >> 1);
    const top = clamp(this.first, index + context - this.visible + 1, index - context);
    if (top !== this.first && this.lastTop) this.node.scrollTop = (top / this.lastTop) * this.scrollRange;
    this.draw();
  }

  pick(index) {
    this.select(index);
    this.onPick(index);
  }

  onKey(event) {
    const { visible, count } = this;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: visible, PageUp: -visible, End: count, Home: -count }[event.key];
    if (step && count) this.select(clamp(this.selected + step, 0, count - 1));
    else if (event.key === "Enter" && this.selected >= 0) this.pick(this.selected);
    else return;
    event.preventDefault();
  }
}
