// Scores, the confusion matrix, and the tables of labels and occupancy.

const MOST_IN_MATRIX = 100;
const MOST_CONFUSIONS = 10;

function overview(system) {
  const pairs = countPairs(system);
  const small = system.labels.length <= 16;
  return [
    report.warnings.map((warning) => el("p.warning", warning)),
    scoresCard(system),
    el(`div.${small ? "beside" : "above"}`, matrixCard(system, pairs), labelsCard(system)),
    el("div.beside", confusionsCard(pairs), occupancyCard(system)),
  ];
}

function scoresCard(chosen) {
  const records = report.scores.map((record) => ({
    ...record,
    style: record.system === chosen.name ? "chosen" : record.kind,
  }));
  const withBar = (field) => (record, text) => [bar(record[field]), text];
  const name = (record) => {
    const system = report.systems.findIndex((each) => each.name === record.system);
    const learned = record.kind === "method" && el("span.tag", "learned");
    return system < 0 ? record.system : [link(address({ system }), record.system), learned];
  };
  const cells = { system: name, accuracy: withBar("accuracy"), f1: withBar("f1") };
  return card("Scores", report.notes.join(" "), table(report.titles.scores, records, cells));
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

const labelNumbers = new Map(report.labels.map((label, number) => [label, number]));

function matrixCard(system, pairs) {
  const missed = (score) => score.examples * (1 - score.recall);
  const worst = new Set(
    [...system.labels].sort((a, b) => missed(b) - missed(a)).slice(0, MOST_IN_MATRIX),
  );
  const scores = system.labels.filter((score) => worst.has(score));
  const columns = scores.map((score) => labelNumbers.get(score.label));
  if ([...pairs.values()].some((counts) => counts.has(-1))) columns.push(-1);

  const cell = (gold, predicted, examples) => {
    const number = pairs.get(gold).get(predicted);
    if (!number) return el(`td.${gold === predicted ? "diagonal" : ""}`);
    const title = `${labelName(gold)} → ${labelName(predicted)}: ${count(number)} of ${count(examples)}`;
    const href = toView("utterances", { gold, predicted });
    const node = el(
      `td.${gold === predicted ? "right" : "wrong"}`,
      el("a", { href, title }, count(number)),
    );
    node.style.setProperty("--share", Math.sqrt(number / examples));
    return node;
  };
  const row = ({ label, examples }) => {
    const gold = labelNumbers.get(label);
    const heading = el("th", { title: label }, link(toView("utterances", { gold }), label));
    return el(
      "tr",
      heading,
      columns.map((predicted) => cell(gold, predicted, examples)),
    );
  };
  const heading = (predicted) =>
    el(
      "th",
      { title: labelName(predicted) },
      link(toView("utterances", { predicted }), labelName(predicted)),
    );
  const matrix = el(
    `table.matrix.${columns.length > 24 ? "dense" : columns.length < 4 ? "roomy" : ""}`,
    el("thead", el("tr", el("td"), columns.map(heading))),
    el("tbody", scores.filter((score) => score.examples).map(row)),
  );
  const cut =
    scores.length < system.labels.length
      ? ` Only the ${scores.length} labels with the most errors fit.`
      : "";
  const hint = `Rows are gold and columns predicted. Click a cell to see its utterances.${cut}`;
  return card("Confusion matrix", hint, el("div.scroll", matrix));
}

function labelsCard(system) {
  const label = (score) => {
    const side = score.examples ? "gold" : "predicted";
    return link(toView("utterances", { [side]: labelNumbers.get(score.label) }), score.label);
  };
  const cells = { label, f1: (score, text) => [bar(score.f1), text] };
  return card("Labels", "", table(report.titles.labels, system.labels, cells));
}

function confusionsCard(pairs) {
  const confusions = [...pairs]
    .flatMap(([gold, counts]) =>
      [...counts].map(([predicted, examples]) => ({ gold, predicted, examples })),
    )
    .filter(({ gold, predicted }) => gold !== predicted)
    .sort((a, b) => b.examples - a.examples)
    .slice(0, MOST_CONFUSIONS);
  if (!confusions.length) return card("Commonest confusions", "There are no errors.");
  const records = confusions.map(({ gold, predicted, examples }) => ({
    gold: labelName(gold),
    predicted: labelName(predicted),
    examples,
    href: toView("utterances", { gold, predicted }),
  }));
  const linked = (record, text) => link(record.href, text);
  const titles = { gold: "gold", predicted: "predicted", examples: "count" };
  return card(
    "Commonest confusions",
    "",
    table(titles, records, { gold: linked, predicted: linked }),
  );
}

function occupancyCard(system) {
  const hint =
    "Rules by how many examples each decides: their share of the rules (occupancy) and of the " +
    `examples (application)${system.files[0].fold ? ", over each fold's training rows" : ""}.`;
  return card("Rule occupancy", hint, table(report.titles.occupancy, system.occupancy));
}
