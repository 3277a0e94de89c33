// Uses the preview's page as a reviewer would, and leaves what it saw in the document.

const seen = { errors: [] };
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);

function press(keys) {
  for (const key of keys) document.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

function look(name) {
  seen[name] = {
    title: texts("#title code"),
    tree: texts("#tree button"),
    marks: texts("#panes mark"),
    folds: texts(".fold"),
    ported: texts(".code.ported"),
    keywords: texts(".old .keyword"),
    reasons: texts(".reasons > div"),
    findings: texts(".finding b"),
    current: texts(".current .number, .current b"),
    nodes: texts("#includes text"),
    why: texts("#includes td:nth-child(3)"),
    images: document.images.length,
    background: getComputedStyle(document.body).backgroundColor,
  };
}

addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("load", () => {
  look("opened");
  press("jj");
  look("second stop");
  press("j");
  look("next file");
  press("k");
  document.querySelector(".fold").click();
  look("unfolded");
  press("]]]k");
  look("end of the long file");
  press("gt");
  look("graph, dark");
  press("g");
  document.querySelector("input[value=names]").click();
  look("findings only");

  const output = document.createElement("output");
  output.textContent = JSON.stringify(seen);
  document.body.replaceChildren(output);
});
