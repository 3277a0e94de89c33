// The two panes. Items are drawn in chunks, each when it comes near the screen.

const CHUNK = 100;
const ROW_HEIGHT = 19;

class Panes {
  constructor(node, view) {
    this.node = node;
    this.view = view;
    this.observer = new IntersectionObserver(
      (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => this.fill(entry.target)),
      { root: node, rootMargin: "1500px" },
    );
    // A selection stays in the pane where it began, so that it can be copied.
    node.onmousedown = ({ target }) => {
      node.className = target.closest(".old") ? "selecting-old" : "selecting-ported";
    };
  }

  open(file) {
    const content = JSON.parse(byId(`content-${file.number}`).textContent);
    this.file = { content, rows: rowsOf(file, content), unfolded: new Set() };
    this.draw();
    this.node.scrollTop = 0;
  }

  draw() {
    this.items = outline(this.file, this.view);
    this.stops = [...Map.groupBy(this.items.filter((item) => item.stop), (item) => item.stop).values()];
    this.current = -1;
    this.observer.disconnect();
    this.node.replaceChildren();
    for (let start = 0; start < this.items.length; start += CHUNK) {
      const chunk = this.node.appendChild(element("div", {}));
      chunk.items = this.items.slice(start, start + CHUNK);
      chunk.style.height = `${chunk.items.length * ROW_HEIGHT}px`;
      for (const item of chunk.items) item.chunk = chunk;
      if (start === 0) this.fill(chunk);
      else this.observer.observe(chunk);
    }
  }

  fill(chunk) {
    if (chunk.firstChild) return;
    this.observer.unobserve(chunk);
    chunk.style.height = "";
    chunk.append(...chunk.items.map((item) => (item.node = this[item.kind](item))));
  }

  // Moves to a change or finding, and says whether this file has one of that number.
  goTo(number) {
    const items = this.stops[number];
    if (!items) return false;
    for (const item of this.stops[this.current] ?? []) item.node.classList.remove("current");
    for (const item of items) {
      this.fill(item.chunk);
      item.node.classList.add("current");
    }
    this.current = number;
    items[0].node.scrollIntoView({ block: "center" });
    return true;
  }

  row({ row, stop }) {
    return element(
      "div",
      { class: stop ? "row changed" : "row" },
      this.side("old", row.oldLine, row.old, row.inComment),
      this.side("ported", row.newLine, row.ported, row.inComment),
    );
  }

  side(name, number, pieces, inComment) {
    const kind = pieces ? name : "absent";
    const texts = (pieces ?? []).map((piece) => (Array.isArray(piece) ? piece[0] : piece));
    const parts = coloured(texts, inComment).map((nodes, index) => {
      const fix = Array.isArray(pieces[index]) && this.file.content.fixes[pieces[index][1]];
      if (!fix || !this.view.passes.has(fix.pass)) return nodes;
      return element("mark", { "data-fix": pieces[index][1], title: `${fix.pass}: ${fix.reason}` }, nodes);
    });
    return [
      element("div", { class: `number ${kind}` }, number && String(number)),
      element("div", { class: `code ${kind}` }, parts),
    ];
  }

  fold({ start, end }) {
    const onclick = ({ currentTarget }) => {
      const top = currentTarget.getBoundingClientRect().top;
      for (let index = start; index < end; index++) this.file.unfolded.add(index);
      this.draw();
      const first = this.items.find((item) => item.row === this.file.rows[start]);
      this.fill(first.chunk);
      this.node.scrollTop += first.node.getBoundingClientRect().top - top;
    };
    return element("button", { class: "fold", onclick }, `⋯ ${counted(end - start, "more line")}`);
  }

  reasons({ fixes }) {
    const alike = Map.groupBy(fixes, (fix) => JSON.stringify(this.file.content.fixes[fix]));
    const lines = [...alike.values()].map((numbers) => {
      const { pass, reason, typed } = this.file.content.fixes[numbers[0]];
      const marks = numbers.map((number) => `mark[data-fix="${number}"]`).join();
      const point = (on) => this.node.querySelectorAll(marks).forEach((mark) => mark.classList.toggle("pointed", on));
      return element(
        "div",
        { onmouseenter: () => point(true), onmouseleave: () => point(false) },
        [badge(pass), " ", prose(reason), " "],
        !typed && badge("from tokens", "review", "This text has no AST, so its tokens decided."),
      );
    });
    return element("div", { class: "reasons" }, lines);
  }

  finding({ finding }) {
    const [before, marked, after] = finding.parts.map(visible);
    return element(
      "div",
      { class: `finding ${finding.severity}` },
      [badge(finding.severity), " ", element("b", {}, finding.code), " ", prose(finding.message)],
      marked && element("pre", {}, before.trimStart().slice(-80), element("u", {}, marked), after.slice(0, 80)),
      element("div", { class: "muted" }, prose(finding.advice)),
    );
  }
}
