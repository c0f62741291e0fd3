// Tags and slots: the scores of each name, and the utterances with what was right, false or missed.
//
// `system.judgements[row]` has a {name, outcome, rules} for each, with a slot's start, end and value.

const NAMES_A_PAGE = 100;

function annotationOverview(system) {
  const listing = (outcome) => (score, text) =>
    outcome && !score[outcome]
      ? el("span.off", text)
      : link(toView("utterances", { name: score.name, outcome }), text);
  const cells = {
    name: listing(),
    f1: withBar("f1"),
    right: listing("right"),
    false: listing("false"),
    missed: listing("missed"),
  };
  const errors = (score) => score.false + score.missed;
  const scores = system.names.toSorted((a, b) => errors(b) - errors(a));
  const paging = { id: "names", size: NAMES_A_PAGE, noun: "name" };
  const names = table("names", columnsOf(report.titles.names, scores, cells), scores, { paging });
  const hint = "Those with the most errors come first. Each count leads to its utterances.";
  const title = system.task === "tags" ? "Tags" : "Slots";
  return [warnings(), scoresCard(system), card(title, hint, names)];
}

function annotatedUtterances(system) {
  const { name, outcome, rule } = state();
  const isWanted = (each) =>
    (name === undefined || each.name === name) &&
    (rule === undefined || each.rules.includes(+rule)) &&
    (!outcome || (outcome === "wrong" ? each.outcome !== "right" : each.outcome === outcome));
  const isFound = searchTest();
  const showsAll = [name, outcome, rule].every((field) => field === undefined);
  const rows = rowNumbers.filter(
    (row) =>
      system.judgements[row] && (showsAll || system.judgements[row].some(isWanted)) && isFound(row),
  );
  const filters = [
    menu("Name", "name", [["", "any"], ...system.names.map((score) => [score.name, score.name])]),
    menu("Outcome", "outcome", [
      ["", "any"],
      ["wrong", "false or missed"],
      ...["false", "missed", "right"].map((each) => [each, each]),
    ]),
  ];
  const columns = [
    {
      title: "utterance",
      draw: (row) => inContext(row, system.marks[row] ?? [], annotated(system, row)),
    },
    { title: system.task, draw: (row) => verdicts(system, row) },
  ];
  return utteranceList(system, filters, columns, rows);
}

// Where a false slot overlaps a missed one, the text is repeated to show the gold stretches.
function annotated(system, row) {
  const judgements = system.judgements[row] ?? [];
  if (system.task === "tags") return utterance(row, marksIn(row, system.marks[row] ?? []));
  const marksOf = (...wanted) =>
    judgements
      .filter((each) => wanted.includes(each.outcome))
      .map(({ start, end, name, outcome }) => [start, end, `${name}: ${outcome}`, outcome]);
  const overlaps = marksOf("false").some(([start, end]) =>
    marksOf("missed").some(([from, to]) => from < end && start < to),
  );
  if (!overlaps) return utterance(row, marksOf("right", "false", "missed"));
  return [
    utterance(row, marksOf("right", "false")),
    utterance(row, marksOf("right", "missed"), "again"),
  ];
}

const VERDICTS = { right: "✓ ", false: "✗ false: ", missed: "missed: " };

function verdicts(system, row) {
  const verdict = ({ name, outcome, rules, start, end, value }) =>
    el(
      "div.reason",
      el(`span.label.${outcome}`, VERDICTS[outcome], name),
      start !== undefined && el("bdi.word", `「${stretchOf(row, start, end)}」`),
      value !== undefined && el("bdi.word", `= ${JSON.stringify(value)}`),
      rules.map((rule) => ruleLink(system, rule)),
    );
  return (system.judgements[row] ?? []).map(verdict);
}
