// The page's state, buttons and keys.

const files = JSON.parse(byId("files").textContent).map((file, number) => ({ ...file, number }));
const view = { search: "", unfold: false, reasons: true, graph: false };
const panes = new Panes(byId("panes"), view);
const tree = new Tree(byId("tree"), view, choose);
let chosen;

function readFilters() {
  const form = new FormData(byId("filters"));
  view.passes = new Set(form.getAll("pass"));
  view.severities = new Set(form.getAll("severity"));
  view.isFiltered = Boolean(byId("filters").querySelector("input:not(:checked)"));
  view.search = byId("search").value.trim().toLowerCase();
  tree.draw(files);
}

function choose(file) {
  chosen = file;
  tree.mark(file);
  const names = file.verdict === "new" ? ["", file.name] : [file.name, file.output];
  byId("title").replaceChildren(
    ...names.map((name) => element("code", {}, name)),
    element("div", { class: "muted" }, badge(file.verdict, file.verdict), " ", prose(file.why)),
  );
  panes.open(file);
  showGraph();
}

function showGraph() {
  byId("panes").hidden = view.graph;
  byId("includes").hidden = !view.graph;
  if (view.graph) drawGraph(byId("includes"), files, chosen, choose);
}

function refilter() {
  readFilters();
  const file = tree.listed.includes(chosen) ? chosen : (tree.listed[0] ?? chosen);
  if (file) choose(file);
}

// The next listed file in a direction that is wanted, round the end of the list.
function neighbour(direction, isWanted = () => true) {
  const at = tree.listed.indexOf(chosen);
  const others = [...tree.listed.slice(at + 1), ...tree.listed.slice(0, at + 1)];
  return direction > 0 ? others.find(isWanted) : (others.slice(0, -1).findLast(isWanted) ?? others.find(isWanted));
}

function step(direction) {
  if (view.graph) toggle("graph");
  if (panes.goTo(panes.current + direction)) return;
  const file = neighbour(direction, (other) => stopCount(other, view));
  if (!file) return;
  choose(file);
  panes.goTo(direction > 0 ? 0 : panes.stops.length - 1);
}

function toggle(name) {
  view[name] = !view[name];
  byId(name).setAttribute("aria-pressed", view[name]);
  if (name === "graph") return showGraph();
  const { current } = panes;
  panes.draw();
  panes.goTo(current);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

// Shows one pass or severity alone, or everything again if it is alone already.
function isolate({ target }) {
  const box = target.closest("label")?.control;
  if (!box) return;
  const others = [...byId("filters").elements].filter((other) => other !== box);
  const wasAlone = others.every((other) => !other.checked);
  for (const other of others) other.checked = wasAlone;
  box.checked = true;
  refilter();
}

const ACTIONS = [
  { keys: "jn", button: "next", run: () => step(1) },
  { keys: "kp", button: "previous", run: () => step(-1) },
  { keys: "e", button: "unfold", run: () => toggle("unfold") },
  { keys: "r", button: "reasons", run: () => toggle("reasons") },
  { keys: "g", button: "graph", run: () => toggle("graph") },
  { keys: "t", button: "theme", run: switchTheme },
  { keys: "]", run: () => choose(neighbour(1) ?? chosen) },
  { keys: "[", run: () => choose(neighbour(-1) ?? chosen) },
  { keys: "/", run: () => byId("search").focus() },
];
for (const { button, run } of ACTIONS) if (button) byId(button).onclick = run;

document.onkeydown = (event) => {
  if (event.target === byId("search")) {
    if (event.key === "Enter" || event.key === "Escape") byId("panes").focus();
    return;
  }
  const action = ACTIONS.find(({ keys }) => keys.includes(event.key));
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action.run();
};
byId("filters").onchange = byId("search").oninput = refilter;
byId("filters").ondblclick = isolate;

readFilters();
if (files.length) choose(tree.listed.find((file) => file.unit && stopCount(file, view)) ?? tree.listed[0]);
byId("panes").focus();
