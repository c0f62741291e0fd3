// The commonest confusions, the scores, the matrix, and the tables of labels and occupancy.

const MOST_IN_MATRIX = 100;
const CONFUSIONS_A_PAGE = 10;

function overview(system) {
  const pairs = countPairs(system);
  const small = system.labels.length <= 16;
  return [
    warnings(),
    el("div.lead", confusionsCard(pairs), scoresCard(system)),
    el(`div.${small ? "beside" : "above"}`, matrixCard(system, pairs), labelsCard(system)),
    system.occupancy.length > 0 && occupancyCard(system),
  ];
}

const warnings = () => report.warnings.map((warning) => el("p.warning", warning));

function scoresCard(chosen) {
  const name = (record) => {
    const system = report.systems.findIndex((each) => each.name === record.system);
    if (system < 0) return record.system;
    const href = rearranged({ system: system || "" });
    const learned = record.kind === "method" && el("span.tag", "learned");
    return [el("a", { href, "data-stay": true }, record.system), learned];
  };
  const cells = { system: name, accuracy: withBar("accuracy"), f1: withBar("f1") };
  const columns = columnsOf({ ...report.titles.scores, system: "system" }, report.scores, cells);
  const attributes = (record) => ({
    class: record.system === chosen.name ? "chosen" : record.kind,
  });
  return card(
    "Scores",
    report.notes.join(" "),
    table("scores", columns, report.scores, { attributes }),
  );
}

// By gold label, then by predicted label.
function countPairs(system) {
  const pairs = new Map();
  report.gold.forEach((gold, row) => {
    if (gold < 0) return;
    if (!pairs.has(gold)) pairs.set(gold, new Map());
    const counts = pairs.get(gold);
    counts.set(system.predicted[row], (counts.get(system.predicted[row]) ?? 0) + 1);
  });
  return pairs;
}

function confusionsCard(pairs) {
  const confusions = [...pairs]
    .flatMap(([gold, counts]) =>
      [...counts].map(([predicted, examples]) => ({ gold, predicted, examples })),
    )
    .filter(({ gold, predicted }) => gold !== predicted)
    .sort((a, b) => b.examples - a.examples);
  if (!confusions.length) return card("Commonest confusions", "There are no errors.");
  // A row is one tab stop.
  const linked =
    (tabindex) =>
    ({ gold, predicted }, text) =>
      el("a", { href: toView("utterances", { gold, predicted }), tabindex }, text);
  const columns = [
    { title: "gold", value: (each) => labelName(each.gold), draw: linked(-1) },
    { title: "predicted", value: (each) => labelName(each.predicted), draw: linked(-1) },
    { title: "count", value: (each) => each.examples, format: count, draw: linked(0) },
  ];
  const paging = { id: "confusions", size: CONFUSIONS_A_PAGE, noun: "confusion" };
  return card("Commonest confusions", "", table("confusions", columns, confusions, { paging }));
}

function matrixCard(system, pairs) {
  const missed = (score) => score.examples * (1 - score.recall);
  const worst = new Set(
    system.labels.toSorted((a, b) => missed(b) - missed(a)).slice(0, MOST_IN_MATRIX),
  );
  const scores = system.labels.filter((score) => worst.has(score));
  const heading = (side, number, examples) => {
    const href = toView("utterances", { [side]: number });
    return { text: labelName(number), href, number, examples };
  };
  const numberOf = (score) => report.labels.indexOf(score.label);
  const rows = scores
    .filter((score) => score.examples)
    .map((score) => heading("gold", numberOf(score), score.examples));
  const columns = scores.map((score) => heading("predicted", numberOf(score)));
  if ([...pairs.values()].some((counts) => counts.has(-1))) columns.push(heading("predicted", -1));

  const cell = (gold, predicted) => {
    const [number, isRight] = [
      pairs.get(gold.number).get(predicted.number),
      gold.number === predicted.number,
    ];
    if (!number) return { kind: isRight ? "diagonal" : "" };
    return {
      kind: isRight ? "right" : "wrong",
      text: count(number),
      title: `${gold.text} → ${predicted.text}: ${count(number)} of ${count(gold.examples)}`,
      href: toView("utterances", { gold: gold.number, predicted: predicted.number }),
      share: Math.sqrt(number / gold.examples),
    };
  };
  const hint = [
    "Rows are gold and columns predicted. A cell leads to its utterances; the arrow keys move between cells.",
    scores.length < system.labels.length &&
      ` Only the ${scores.length} labels with the most errors fit.`,
  ];
  const kind = columns.length > 24 ? "dense" : columns.length < 4 ? "roomy" : "";
  return card("Confusion matrix", hint, matrix(kind, rows, columns, cell));
}

function labelsCard(system) {
  const label = (score) => {
    const side = score.examples ? "gold" : "predicted";
    return link(toView("utterances", { [side]: report.labels.indexOf(score.label) }), score.label);
  };
  const columns = columnsOf(report.titles.labels, system.labels, { label, f1: withBar("f1") });
  return card("Labels", "", table("labels", columns, system.labels));
}

function occupancyCard(system) {
  const hint =
    "Rules by how many examples each decides: their share of the rules (occupancy) and of the " +
    `examples (application)${system.files[0].fold ? ", over each fold's training rows" : ""}.`;
  const columns = columnsOf(report.titles.occupancy, system.occupancy);
  return card("Rule occupancy", hint, table("occupancy", columns, system.occupancy));
}
