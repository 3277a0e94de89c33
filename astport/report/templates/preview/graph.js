// The include graph, and a table of why each file is copied or not.

const WHOLE_GRAPH = 30; // a larger graph is cut down to the chosen file's relatives
const NODE = { height: 26, rowGap: 10, columnGap: 70, letter: 7.3, margin: 16 };

function relativesOf(chosen, files) {
  const includers = files.map(() => []);
  for (const file of files) for (const header of file.includes) includers[header].push(file.number);
  const reached = (next) => {
    const seen = new Set([chosen.number]);
    for (const number of seen) for (const other of next(number)) seen.add(other);
    return seen;
  };
  const below = reached((number) => files[number]?.includes ?? []);
  const above = reached((number) => includers[number] ?? []);
  return files.filter((file) => below.has(file.number) || above.has(file.number));
}

// Each file stands to the right of all that include it, but for an include that closes a cycle.
function columnsOf(members) {
  const byNumber = new Map(members.map((file) => [file.number, file]));
  const headersOf = (file) => file.includes.map((number) => byNumber.get(number)).filter(Boolean);
  const seen = new Set();
  const finished = [];
  const visit = (file) => {
    if (seen.has(file)) return;
    seen.add(file);
    headersOf(file).forEach(visit);
    finished.push(file);
  };
  [...members.filter((file) => file.unit), ...members].forEach(visit);
  const depths = new Map();
  const placed = new Set();
  for (const file of finished.reverse()) {
    placed.add(file);
    for (const header of headersOf(file).filter((other) => !placed.has(other))) {
      depths.set(header, Math.max(depths.get(header) ?? 0, (depths.get(file) ?? 0) + 1));
    }
  }
  const columns = [];
  for (const file of members) (columns[depths.get(file) ?? 0] ??= []).push(file);
  return columns;
}

const labelOf = (file) => file.name.split("/").at(-1);

function boxesOf(columns) {
  const boxes = new Map();
  let x = NODE.margin;
  for (const column of columns) {
    const width = column.reduce((most, file) => Math.max(most, labelOf(file).length), 0) * NODE.letter + 20;
    column.forEach((file, row) => {
      boxes.set(file.number, { file, x, y: NODE.margin + row * (NODE.height + NODE.rowGap), width });
    });
    x += width + NODE.columnGap;
  }
  return boxes;
}

function arrow(from, to, isDirect) {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
  const bend = NODE.columnGap * 0.6;
  // An arrow that passes other columns dips into the gap below their boxes.
  const dip = Math.abs(x2 - x1 - NODE.columnGap) > 1 ? NODE.height : 0;
  const d = `M${x1},${y1} C${x1 + bend},${y1 + dip} ${x2 - bend},${y2 + dip} ${x2},${y2}`;
  return shape("path", { d, class: isDirect ? "direct" : "", "marker-end": "url(#tip)" });
}

function drawing(members, chosen, onChoose) {
  const boxes = boxesOf(columnsOf(members));
  const all = [...boxes.values()];
  const arrows = all.map((box) =>
    box.file.includes
      .filter((header) => boxes.has(header))
      .map((header) => arrow(box, boxes.get(header), box.file === chosen || header === chosen.number)),
  );
  const nodes = all.map(({ file, x, y, width }) =>
    shape(
      "g",
      { class: `${file.verdict} ${file === chosen ? "chosen" : ""}`, onclick: () => onChoose(file) },
      shape("title", {}, `${file.name}: ${file.why}`),
      shape("rect", { x, y, width, height: NODE.height, rx: file.unit ? 3 : 13 }),
      shape("text", { x: x + 10, y: y + 17 }, labelOf(file)),
    ),
  );
  const extent = (edge) => all.reduce((most, box) => Math.max(most, edge(box)), 0) + 2 * NODE.margin;
  const size = { width: extent((box) => box.x + box.width), height: extent((box) => box.y + NODE.height) };
  const tip = { id: "tip", markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 8, refY: 4, orient: "auto" };
  return shape("svg", size, shape("marker", tip, shape("path", { d: "M0,0 L8,4 L0,8 z" })), arrows, nodes);
}

function tableRow(file, chosen, onChoose) {
  const copied = !file.output ? "no" : file.output === file.name ? "in place" : `as ${file.output.split("/").at(-1)}`;
  const cells = [element("code", {}, file.name), badge(file.verdict, file.verdict), prose(file.why), copied];
  const attributes = { class: file === chosen ? "chosen" : "", onclick: () => onChoose(file) };
  return element("tr", attributes, cells.map((cell) => element("td", {}, cell)));
}

function drawGraph(node, allFiles, chosen, onChoose) {
  const files = allFiles.filter((file) => file.includes);
  const isWhole = files.length <= WHOLE_GRAPH;
  const members = isWhole ? files : relativesOf(chosen, files);
  const rows = members.map((file) => tableRow(file, chosen, onChoose));
  const headings = ["File", "Verdict", "Why", "Copied"].map((text) => element("th", {}, text));
  node.replaceChildren(
    element("h2", {}, isWhole ? "Who includes what" : "What this file includes, and what includes it"),
    element("div", { class: "drawing" }, drawing(members, chosen, onChoose)),
    element("h2", {}, "Why each file is copied"),
    element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows)),
  );
}
