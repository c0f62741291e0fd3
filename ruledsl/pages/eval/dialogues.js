// Whole dialogues: with gold and predicted boundaries, or with each utterance's answers.

const TURN_PAGING = { size: 300, noun: "utterance" };

function dialogues(system) {
  const { only, target } = state();
  const has = (row) =>
    only === "errors" ? isWrong(system, row) : outcomes(system, row).includes(only);
  const rows = rowNumbers.filter(only ? dialogueTest(has) : dialogueTest());

  const listing = (page) => {
    // A cut may rest on words in the utterances around it.
    const marks = page.flatMap((row) => system.marks[row] ?? []);
    const turn = (row, n) => [
      (n === 0 || dialogueOf[row] !== dialogueOf[row - 1]) && dialogueHeading(row),
      report.segments && cut(system, row),
      el(
        `div.turn.${row === +target ? "target" : ""}`,
        { "data-row": row },
        report.segments ? [lanes(), utterance(row, marksIn(row, marks))] : answered(system, row),
      ),
    ];
    return el("div.dialogue", page.map(turn));
  };
  const noun = report.segments ? "cuts" : system.judgements && system.task;
  const filters = el(
    "div.filters",
    menu("Show", "only", [
      ["", "all dialogues"],
      ["errors", "dialogues with errors"],
      ...(noun ? ["missed", "false"].map((each) => [each, `dialogues with ${each} ${noun}`]) : []),
    ]),
    searchBox("text or dialogue name"),
  );
  const [gold, predicted] = ["gold", "predicted"].map((side) => el(`b.${side}`, side));
  const hint = el(
    "p.hint",
    "The ",
    gold,
    " and the ",
    predicted,
    " segments are the bars on the left.",
  );
  return el("section.card", filters, report.segments && hint, paged(rows, listing, TURN_PAGING));
}

function dialogueHeading(row) {
  const number = dialogueOf[row];
  const continued = row !== report.starts[number] && el("span.off", " (continued)");
  return el("h3", "Dialogue ", el("bdi", marked(report.dialogues[number])), continued);
}

function lanes(goldBreaks, predictedBreaks) {
  return el(
    "span.lanes",
    el(`span.gold.${goldBreaks ? "broken" : ""}`),
    el(`span.predicted.${predictedBreaks ? "broken" : ""}`),
  );
}

const CUTS = { right: "✓ boundary", false: "✗ false boundary", missed: "missed boundary" };

// The gap before this row, if either side has a boundary there.
function cut(system, row) {
  const [gold, predicted] = [report.gold[row], system.predicted[row]].map(isBoundary);
  const [outcome] = outcomes(system, row);
  if (!outcome || !(gold || predicted)) return null;
  return el(
    `div.cut.${outcome}`,
    lanes(gold, predicted),
    el(`span.label.${outcome}`, CUTS[outcome]),
    (system.winners[row] >= 0 || system.weighings[row]) && reason(system, row),
  );
}

function answered(system, row) {
  if (system.judgements)
    return [el("div", annotated(system, row)), el("div.verdicts", verdicts(system, row))];
  const gold = isWrong(system, row) && el("span.label", "gold: ", labelName(report.gold[row]));
  return [
    utterance(row, marksIn(row, system.marks[row] ?? [])),
    report.gold[row] >= 0 &&
      el("div.verdict", ruleLink(system, system.winners[row]), predictedLabel(system, row), gold),
  ];
}
