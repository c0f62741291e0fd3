// The counts: of each code, by the chosen column, of pairs of tags, and of what is uncovered.

const CODES_A_PAGE = 20;
const LINES_A_PAGE = 8;
const FIRST_STRIPS = 12;

const UNITS = report.total.dialogues > 1 ? ["utterances", "dialogues"] : ["utterances"];

function overview() {
  const isNarrow = report.cross?.groups.length <= 3;
  const bad = `${counted(report.errors, "row")} could not be read, and the counts leave them out.`;
  return [
    report.errors > 0 && el("p.warning", bad),
    report.warnings.map(([message, hint]) =>
      el("p.warning", `Warning: ${message}`, hint && ` (${hint})`),
    ),
    sampleNote(),
    el(
      "div.beside",
      el("div", KINDS.map(codesCard), isNarrow && crossCard()),
      el(
        "div",
        report.isSegmented && stripsCard(),
        report.pairs.length > 0 && pairsCard(),
        uncoveredCard(),
      ),
    ),
    report.cross && !isNarrow && crossCard(),
  ];
}

function codesCard(kind) {
  const without = codes.find((code) => code.kind === kind && code.name === null && code.utterances);
  const most = ranked[kind][0].utterances || 1;
  const figures = (unit) => ({
    title: unit,
    value: (code) => code[unit],
    format: count,
    draw: (code) => [
      countLink(unit, code[unit], { code: code.number }),
      el("span.share", percent(code[unit] / report.total[unit])),
    ],
  });
  const columns = [
    { title: kind, value: codeName },
    { title: "", draw: (code) => code !== without && bar(code.utterances / most, code.colour) },
    ...UNITS.map(figures),
  ];
  const options = {
    paging: { id: kind, size: CODES_A_PAGE, noun: "row" },
    attributes: (code) => ({ class: code === without && "off" }),
  };
  const title = `${kind[0].toUpperCase()}${kind.slice(1)}s`;
  return card(
    title,
    without && UNITS.length > 1 && `A dialogue counts as ${codeName(without)} if it has none at all.`,
    el("div.chart", table(kind, columns, ranked[kind].concat(without ?? []), options)),
  );
}

function stripsCard() {
  const shown = wholeDialoguesFirst([...report.starts.keys()]).slice(0, FIRST_STRIPS);
  const line = (number) => [dialogueLink(number), strip(number)];
  const more = link(
    toView("dialogues"),
    isSample ? "More dialogues" : `All ${counted(report.starts.length, "dialogue")}`,
  );
  return card(
    `${ranked.topic ? "Topics" : "Segments"} through each dialogue`,
    "",
    el("div.strips", shown.map(line)),
    el("div.legend", legend(), more),
  );
}

function pairsCard() {
  const figures = (unit, n) => [
    {
      title: unit,
      value: ([, , both]) => both[n],
      format: count,
      draw: ([code, also, both]) => countLink(unit, both[n], { code, also }),
    },
    {
      title: "Jaccard",
      value: ([, , , jaccard]) => jaccard[n],
      format: (index) => index.toFixed(2),
    },
  ];
  const columns = [
    { title: "tag", value: ([code]) => codes[code].name },
    { title: "with", value: ([, code]) => codes[code].name },
    ...UNITS.flatMap(figures),
  ];
  const hint = [
    "How many have both. Jaccard is their share of those that have either.",
    report.allPairs > report.pairs.length &&
      ` These are the closest ${report.pairs.length} of ${count(report.allPairs)} pairs.`,
  ];
  const paging = { id: "pairs", size: LINES_A_PAGE, noun: "pair" };
  return card("Tags that go together", hint, table("pairs", columns, report.pairs, { paging }));
}

function uncoveredCard() {
  const { utterances: size, number: code } = uncovered;
  if (!size) return card("Uncovered", "The rules have something to say of every utterance.");
  const hint = [
    "The rules find nothing in ",
    countLink("utterances", size, { code }, counted(size, "utterance")),
    ` (${percent(size / report.total.utterances)})`,
    ranked.label && ", catch-alls aside",
    ranked.topic && ", though a topic may last through them",
    ". These are the commonest.",
  ];
  const columns = [
    { title: "text", value: ([row]) => report.texts[row] },
    {
      title: "utterances",
      value: ([, number]) => number,
      format: count,
      draw: ([like, number]) => countLink("utterances", number, { code, like }),
    },
  ];
  const paging = { id: "uncovered", size: LINES_A_PAGE, noun: "text" };
  return card("Uncovered", hint, table("uncovered", columns, report.uncovered, { paging }));
}

function crossCard() {
  const { column, groups, allGroups } = report.cross;
  const unit = UNITS.includes(state().unit) ? state().unit : UNITS[0];
  const shown = KINDS.flatMap((kind) => ranked[kind])
    .concat(uncovered)
    .filter((code) => code.utterances);
  const rows = shown.map((code) => ({
    text: code === uncovered || KINDS.length < 2 ? codeName(code) : `${code.kind}: ${code.name}`,
    href: toView(unit, { code: code.number, of: code[unit] }),
    code: code.number,
    usual: code[unit] / report.total[unit],
  }));
  const columns = groups.map((group) => ({
    text: `${groupName(group)} (${count(group[unit].all)})`,
    href: toView(unit, { group: group.number, of: group[unit].all }),
    group,
  }));
  const cell = ({ code, text, usual }, { group }) => {
    const [number, total] = [group[unit].codes[code], group[unit].all];
    if (!number) return {};
    return {
      kind: "heat",
      text: [count(number), el("span.share", percent(number / total))],
      title: `${text}, ${groupName(group)}: ${count(number)} of ${count(total)} ${unit}`,
      href: toView(unit, { code, group: group.number, of: number }),
      share: Math.min(number / total / usual / 2, 1),
    };
  };
  const hint = [
    "Shares are of the column, and the darker cells have more than the row's usual share.",
    allGroups > groups.length &&
      ` These are the commonest ${groups.length} of ${count(allGroups)} values.`,
  ];
  const units = UNITS.map((each, n) => [n ? each : "", each]);
  const control = units.length > 1 && el("div.filters", menu("Count", "unit", units));
  return card(
    ["By ", el("bdi", column)],
    hint,
    control,
    matrix("roomy.cross", rows, columns, cell),
  );
}
