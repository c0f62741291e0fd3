// The scored utterances, narrowed by label, rule, outcome or text.

const UTTERANCE_PAGING = { size: 100, noun: "utterance" };

function utterances(system) {
  const { gold, predicted, rule, outcome } = state();
  const is = (wanted, value) => wanted === undefined || +wanted === value;
  const isFound = searchTest();
  const rows = rowNumbers.filter(
    (row) =>
      report.gold[row] >= 0 &&
      is(gold, report.gold[row]) &&
      is(predicted, system.predicted[row]) &&
      is(rule, system.winners[row]) &&
      (!outcome || isWrong(system, row) === (outcome === "wrong")) &&
      isFound(row),
  );
  const labels = [["", "any"], ...report.labels.entries()];
  const filters = [
    menu("Gold", "gold", labels),
    menu("Predicted", "predicted", [...labels, [-1, labelName(-1)]]),
    menu("Outcome", "outcome", [
      ["", "any"],
      ["wrong", "wrong"],
      ["right", "right"],
    ]),
  ];
  const columns = [
    {
      title: "utterance",
      draw: (row) => [
        inContext(row, system.marks[row] ?? []),
        system.weighings[row] && reason(system, row),
      ],
    },
    {
      title: "gold",
      value: (row) => labelName(report.gold[row]),
      draw: (_, text) => el("span.label", text),
    },
    {
      title: "predicted",
      value: (row) => labelName(system.predicted[row]),
      draw: (row) => predictedLabel(system, row),
    },
    {
      title: "rule",
      value: (row) => system.rules[system.winners[row]]?.name ?? "",
      draw: (row) => ruleLink(system, system.winners[row]),
    },
  ];
  return utteranceList(system, filters, columns, rows);
}

function utteranceList(system, filters, columns, rows) {
  const rule = system.rules[state().rule];
  const line = {
    title: "line",
    value: (row) => report.lines[row],
    format: String,
    draw: (target, text) =>
      report.starts.length ? link(toView("dialogues", { target }), text) : text,
  };
  return el(
    "section.card",
    el("div.filters", filters, searchBox("text"), rule && filterChip("rule", ruleName(rule))),
    table("utterances", [line, ...columns], rows, {
      attributes: (row) => ({ "data-row": row }),
      paging: UTTERANCE_PAGING,
    }),
  );
}

// With the neighbours that its marks are in and, in a dialogue, the utterance before it.
function inContext(row, marks, subject = utterance(row, marksIn(row, marks))) {
  const shown = new Set([row, ...marks.map(([at]) => at)]);
  if (report.starts.length && dialogueOf[row - 1] === dialogueOf[row]) shown.add(row - 1);
  return [...shown]
    .sort((a, b) => a - b)
    .map((at) => (at === row ? subject : utterance(at, marksIn(at, marks), "context")));
}

function predictedLabel(system, row) {
  const wrong = isWrong(system, row);
  return el(
    `span.label.${wrong ? "wrong" : "right"}`,
    wrong ? "✗ " : "✓ ",
    labelName(system.predicted[row]),
  );
}
