// The page of `report`: its tabs, and what they share.
//
// A code is a label, tag or topic; one with no name stands for the rows that have none of its kind.

function frame() {
  return {
    subject: report.rules,
    file: report.file,
    summary: report.summary,
    views: { overview, ...(report.starts.length && { dialogues }), utterances },
  };
}

const codes = report.codes.map((code, number) => ({ ...code, number }));
const uncovered = codes.at(-1);
const KINDS = ["topic", "tag", "label"].filter((kind) => codes.some((code) => code.kind === kind));

// The named codes of each kind, the commonest first.
const ranked = Object.fromEntries(
  KINDS.map((kind) => [
    kind,
    codes
      .filter((code) => code.kind === kind && code.name !== null)
      .sort((a, b) => b.utterances - a.utterances),
  ]),
);

const codeName = (code) => code.name ?? (code === uncovered ? "(uncovered)" : `(no ${code.kind})`);
const groupName = (group) => group.value || "(empty)";
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const namedCodesOf = (row, kind) =>
  report.rowCodes[row]
    .map((n) => codes[n])
    .filter((code) => code.kind === kind && code.name !== null);

// Tableau 10, but for its grey, which would look like no topic. Rarer topics get paler colours.
const PALETTE = "4e79a7 f28e2b 76b7b2 e15759 edc948 b07aa1 59a14f ff9da7 9c755f".split(" ");
const GOLDEN_ANGLE = 137.5;
ranked.topic?.forEach((code, rank) => {
  code.colour = PALETTE[rank] ? `#${PALETTE[rank]}` : `oklch(0.78 0.09 ${rank * GOLDEN_ANGLE})`;
});

function codeChip(code) {
  return el(`span.label.code-${code.kind}`, { "--fill": code.colour }, codeName(code));
}

// A count that leads to its utterances or dialogues. `unit` names both the view and what is counted.
function countLink(unit, number, filters, text = count(number)) {
  return number ? link(toView(unit, { ...filters, of: number }), text) : el("span.off", text);
}

const isSample = report.texts.length < report.total.utterances;

function sampleNote() {
  const { of } = state();
  return (
    isSample &&
    el(
      "p.warning",
      of && `The whole log has ${count(+of)} of these. `,
      `Counts are of all ${counted(report.total.utterances, "utterance")}, but this page holds a sample of `,
      `${count(report.texts.length)}: a random part of the log, and an example for every count. `,
      "The workbook has every row.",
    )
  );
}

// The filters that utterances and dialogues share.
function codeFilters() {
  const options = KINDS.flatMap((kind) => codes.filter((code) => code.kind === kind))
    .concat(uncovered)
    .filter((code) => code.utterances)
    .map((code) => [
      code.number,
      code.name === null ? codeName(code) : `${code.kind}: ${code.name}`,
    ]);
  const groups = report.cross?.groups.map((group) => [group.number, groupName(group)]);
  return [
    menu("With", "code", [["", "anything"], ...options]),
    menu("and", "also", [["", "anything"], ...options]),
    groups && menu(report.cross.column, "group", [["", "any"], ...groups]),
  ];
}

// Whether a row has the code that this field of the address names, and is in the chosen group.
function codeTest(field) {
  const { [field]: code, group } = state();
  return (row) =>
    (code === undefined || report.rowCodes[row].includes(+code)) &&
    (group === undefined || report.rowGroups[row] === +group);
}

// With the words that gave it its codes: only those of the chosen codes, if there are any.
function codedUtterance(row, chosen = []) {
  const marks = (report.marks[row] ?? [])
    .filter(([, , code]) => !chosen.length || chosen.includes(code))
    .map(([start, end, code]) => [start, end, codes[code].name]);
  return utterance(row, marks);
}

const chosenCodes = () => [state().code, state().also].filter(Boolean).map(Number);
