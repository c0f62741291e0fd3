// Whole dialogues: with gold and predicted boundaries, or with each utterance's labels.

const TURNS_A_PAGE = 300;

function dialogues(system) {
  const { only, find, row: chosen } = state();
  const sought = folded(find ?? "");
  const having = (test) => new Set(rowNumbers.filter(test).map((row) => dialogueOf[row]));
  const faulty = only && having((row) => isWrong(system, row));
  const found =
    sought &&
    having((row) =>
      folded(`${report.dialogues[dialogueOf[row]]}\n${report.texts[row]}`).includes(sought),
    );
  const rows = rowNumbers.filter((row) =>
    [faulty, found].every((kept) => !kept || kept.has(dialogueOf[row])),
  );

  const turn = (row, n) => [
    (n === 0 || dialogueOf[row] !== dialogueOf[row - 1]) && dialogueHeading(row),
    report.segments && cut(system, row),
    el(
      `div.turn.${row === +chosen ? "target" : ""}`,
      report.segments && lanes(),
      el("div", highlighted(row, system.marks[row])),
      !report.segments && report.gold[row] >= 0 && turnLabels(system, row),
    ),
  ];
  const filters = el(
    "div.filters",
    menu("Show", "only", [
      ["", "all dialogues"],
      ["errors", "dialogues with errors"],
    ]),
    searchBox("text or dialogue name"),
  );
  const hint =
    report.segments &&
    el(
      "p.hint",
      "The ",
      el("b.gold", "gold"),
      " and the ",
      el("b.predicted", "predicted"),
      " segments are the bars on the left.",
    );
  const listing = (page) => el("div.dialogue", page.map(turn));
  const wanted = Math.max(rows.indexOf(+chosen), 0);
  return el("section.card", filters, hint, paged(rows, TURNS_A_PAGE, "utterance", listing, wanted));
}

function dialogueHeading(row) {
  const number = dialogueOf[row];
  const continued = row !== report.starts[number] && el("span.off", " (continued)");
  return el("h3", "Dialogue ", el("bdi", report.dialogues[number]), continued);
}

function lanes(goldBreaks, predictedBreaks) {
  return el(
    "span.lanes",
    el(`span.gold.${goldBreaks ? "broken" : ""}`),
    el(`span.predicted.${predictedBreaks ? "broken" : ""}`),
  );
}

// The gap before this row, if either side has a boundary there.
function cut(system, row) {
  if (report.gold[row] < 0) return null;
  const [gold, predicted] = [report.gold[row], system.predicted[row]].map(
    (n) => report.labels[n] === report.boundary,
  );
  if (!gold && !predicted) return null;
  const [kind, verdict] = !predicted
    ? ["missed", "missed boundary"]
    : gold
      ? ["right", "✓ boundary"]
      : ["wrong", "✗ false boundary"];
  const words = (system.marks[row] ?? []).map(([at, start, end, name]) =>
    el(
      "bdi.word",
      at !== row && (at < row ? "before: " : "after: "),
      name,
      `「${codePoints(at).slice(start, end).join("")}」`,
    ),
  );
  const reason = system.winners[row] >= 0 && [ruleLink(system, row), words];
  return el(`div.cut.${kind}`, lanes(gold, predicted), el(`span.label.${kind}`, verdict), reason);
}

function turnLabels(system, row) {
  const gold = isWrong(system, row) && el("span.label", "gold: ", labelName(report.gold[row]));
  return el("div.verdict", ruleLink(system, row), predictedLabel(system, row), gold);
}
