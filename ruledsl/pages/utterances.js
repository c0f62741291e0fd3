// The scored utterances, narrowed by label, rule, outcome or text.

const UTTERANCES_A_PAGE = 100;

function utterances(system) {
  const { gold, predicted, rule, outcome, find } = state();
  const sought = folded(find ?? "");
  const is = (wanted, value) => wanted === undefined || +wanted === value;
  const rows = rowNumbers.filter(
    (row) =>
      report.gold[row] >= 0 &&
      is(gold, report.gold[row]) &&
      is(predicted, system.predicted[row]) &&
      is(rule, system.winners[row]) &&
      (!outcome || isWrong(system, row) === (outcome === "wrong")) &&
      (!sought || folded(report.texts[row]).includes(sought)),
  );
  const labels = [["", "any"], ...report.labels.entries()];
  const filters = el(
    "div.filters",
    menu("Gold", "gold", labels),
    menu("Predicted", "predicted", [...labels, [-1, labelName(-1)]]),
    menu("Outcome", "outcome", [
      ["", "any"],
      ["wrong", "wrong"],
      ["right", "right"],
    ]),
    searchBox("text, then Enter"),
    system.rules[rule] &&
      el(
        "a.chip",
        { href: within({ rule: "" }), title: "Show every rule" },
        ruleName(system.rules[rule]),
        " ×",
      ),
  );
  const heading = el(
    "tr",
    el("th.number", "line"),
    ["utterance", "gold", "predicted", "rule"].map((t) => el("th", t)),
  );
  const list = (page) =>
    el(
      "div.scroll",
      el(
        "table.list.utterances",
        el("thead", heading),
        el(
          "tbody",
          page.map((row) => utteranceRow(system, row)),
        ),
      ),
    );
  return el("section.card", filters, paged(rows, UTTERANCES_A_PAGE, "utterance", list));
}

// With the neighbours that its rule rests on and, in a dialogue, the utterance before it.
function utteranceRow(system, row) {
  const marks = system.marks[row] ?? [];
  const inDialogue = report.starts.length > 0;
  const shown = new Set([row, ...marks.map(([at]) => at)]);
  if (inDialogue && dialogueOf[row - 1] === dialogueOf[row]) shown.add(row - 1);
  const line = String(report.lines[row]);
  return el(
    "tr",
    el("td.number.off", inDialogue ? link(toView("dialogues", { row }), line) : line),
    el(
      "td",
      [...shown]
        .sort((a, b) => a - b)
        .map((at) => el(`div.${at === row ? "subject" : "context"}`, highlighted(at, marks))),
    ),
    el("td", el("span.label", labelName(report.gold[row]))),
    el("td", predictedLabel(system, row)),
    el("td", ruleLink(system, row)),
  );
}

function predictedLabel(system, row) {
  const wrong = isWrong(system, row);
  return el(
    `span.label.${wrong ? "wrong" : "right"}`,
    wrong ? "✗ " : "✓ ",
    labelName(system.predicted[row]),
  );
}
