// The file tree, with counts that follow the filters.

const chosenTotal = (counts = {}, chosen) =>
  Object.entries(counts).reduce((sum, [name, count]) => sum + (chosen.has(name) ? count : 0), 0);

const stopCount = (file, view) =>
  chosenTotal(file.passes, view.passes) + chosenTotal(file.severities, view.severities);

class Tree {
  constructor(node, view, onChoose) {
    this.node = node;
    this.view = view;
    this.onChoose = onChoose;
  }

  // Afterwards `listed` holds the files that pass the filters, from top to bottom.
  draw(files) {
    const { search, isFiltered } = this.view;
    const wanted = files.filter(
      (file) => file.name.toLowerCase().includes(search) && (!isFiltered || stopCount(file, this.view)),
    );
    this.listed = [];
    const entries = wanted.map((file) => ({ file, parts: file.name.split("/").filter(Boolean) }));
    this.node.replaceChildren(element("div", {}, this.level(entries, 0)));
  }

  level(entries, depth) {
    const nested = entries.filter(({ parts }) => parts.length > 1);
    const folders = [...Map.groupBy(nested, ({ parts }) => parts[0])].map(([name, members]) => {
      // A folder that holds one folder and nothing else shares its row.
      const inner = members.map(({ file, parts }) => ({ file, parts: parts.slice(1) }));
      while (inner.every(({ parts }) => parts.length > 1 && parts[0] === inner[0].parts[0])) {
        name += `/${inner.map(({ parts }) => parts.shift())[0]}`;
      }
      const summary = element("summary", { style: `--depth: ${depth}`, title: name }, name);
      return element("details", { open: "" }, summary, this.level(inner, depth + 1));
    });
    const leaves = entries.filter(({ parts }) => parts.length === 1);
    return [...folders, ...leaves.map(({ file, parts }) => this.leaf(file, parts[0], depth))];
  }

  leaf(file, name, depth) {
    this.listed.push(file);
    const edits = chosenTotal(file.passes, this.view.passes);
    const findings = Object.entries(file.severities).filter(([kind, count]) => count && this.view.severities.has(kind));
    file.button = element(
      "button",
      { class: file.verdict, style: `--depth: ${depth}`, title: file.name, onclick: () => this.onChoose(file) },
      element("span", { class: "name" }, name),
      findings.map(([severity, count]) => badge(String(count), severity, severity)),
      edits && badge(String(edits), "edited", counted(edits, "edit")),
    );
    return file.button;
  }

  mark(file) {
    this.node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    file.button?.setAttribute("aria-current", "true");
    file.button?.scrollIntoView({ block: "nearest" });
  }
}
