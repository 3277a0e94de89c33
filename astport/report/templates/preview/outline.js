// Turns a file's JSON into the list of things to draw: rows, folds, reasons and findings.

const CONTEXT = 3;
const ROWS_A_STOP = 8; // a longer change is split, so that its reasons stay near their lines

// A side of a row is null, or a list of pieces: plain text, or [text, number of the fix].
function rowsOf(file, content) {
  const lines = content.text ? content.text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const states = commentStates(lines);
  const rows = [];
  let oldLine = 0;
  let newLine = 0;
  const add = (old, ported, changed) => {
    const inComment = states[file.verdict === "new" ? newLine : oldLine];
    const fixes = changed ? [...(old ?? []), ...(ported ?? [])].filter(Array.isArray).map(([, fix]) => fix) : [];
    rows.push({ old, ported, changed, fixes, inComment, oldLine: old && ++oldLine, newLine: ported && ++newLine });
  };
  if (file.verdict === "new") {
    for (const line of lines) add(null, [line], true);
    return rows;
  }
  const addUnchanged = (end) => {
    while (oldLine < end) add([lines[oldLine]], [lines[oldLine]], false);
  };
  for (const block of content.blocks ?? []) {
    addUnchanged(block.at);
    for (const [old, ported] of block.rows) add(old, ported, true);
  }
  addUnchanged(lines.length);
  return rows;
}

// Items that the keys stop at have `stop`, which is the same object for all the items of one stop.
function outline({ rows, content, unfolded }, view) {
  const findings = Map.groupBy(
    content.findings.filter((finding) => view.severities.has(finding.severity)),
    (finding) => finding.line,
  );
  const isChosen = (fix) => view.passes.has(content.fixes[fix].pass);
  const isActive = (row) => row?.changed && (!row.fixes.length || row.fixes.some(isChosen));
  const shown = new Uint8Array(rows.length);
  rows.forEach((row, index) => {
    if (isActive(row) || findings.has(row.oldLine)) shown.fill(1, Math.max(index - CONTEXT, 0), index + CONTEXT + 1);
  });
  if (view.unfold || !shown.includes(1)) shown.fill(1);

  const items = [];
  let stop = null;
  const closeStop = () => {
    if (view.reasons && stop?.fixes.size) items.push({ kind: "reasons", fixes: [...stop.fixes], stop });
    stop = null;
  };
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (!shown[index] && !unfolded.has(index)) {
      const found = shown.indexOf(1, index);
      const end = found < 0 ? rows.length : found;
      items.push({ kind: "fold", start: index, end });
      index = end - 1;
      continue;
    }
    if (isActive(row)) {
      stop ??= { fixes: new Set(), size: 0 };
      for (const fix of row.fixes.filter(isChosen)) stop.fixes.add(fix);
      stop.size++;
    }
    items.push({ kind: "row", row, stop });
    const found = findings.get(row.oldLine) ?? [];
    findings.delete(row.oldLine);
    if (found.length || !isActive(rows[index + 1]) || (stop?.size >= ROWS_A_STOP && stop.fixes.size)) closeStop();
    for (const finding of found) items.push({ kind: "finding", finding, stop: {} });
  }
  const unplaced = [...findings.values()].flat().map((finding) => ({ kind: "finding", finding, stop: {} }));
  return [...unplaced, ...items];
}
