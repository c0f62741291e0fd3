// Each dialogue as a strip of its topics, and one dialogue in full.

const DIALOGUE_PAGING = { size: 50, noun: "dialogue" };
const TURN_PAGING = { size: 300, noun: "utterance" };
const MOST_IN_STRIP = 300; // segments; more would be too thin to see, so some are skipped

const rowsOf = (number) => rowNumbers.slice(report.starts[number], report.starts[number + 1]);
const isWhole = (number) =>
  (report.starts[number + 1] ?? report.texts.length) - report.starts[number] ===
  report.sizes[number];
const wholeDialoguesFirst = (numbers) => numbers.toSorted((a, b) => isWhole(b) - isWhole(a));
const dialogueName = (number) => report.dialogues[number] || "(no name)";
const toDialogue = (dialogue, target) => toView("dialogues", { dialogue, target });

function dialogueLink(number) {
  const name = dialogueName(number);
  return el("a.name", { href: toDialogue(number), title: name }, el("bdi", marked(name)));
}

// A dialogue has a code such as "(no tag)" only if all its rows do, or all those of the chosen group.
function dialogueCodeTest(field) {
  const [has, lists] = [codeTest(field), report.throughout[state()[field]]];
  const rows = lists && new Set(lists[state().group === undefined ? 0 : 1]);
  return rows ? (row) => rows.has(row) && has(row) : has;
}

function dialogues() {
  const { dialogue } = state();
  if (report.sizes[dialogue]) return transcript(+dialogue);
  const isKept = dialogueTest(dialogueCodeTest("code"), dialogueCodeTest("also"));
  const shown = wholeDialoguesFirst(
    [...report.starts.keys()].filter((n) => isKept(report.starts[n])),
  );
  const columns = [
    { title: "dialogue", value: dialogueName, draw: dialogueLink },
    { title: "utterances", value: (number) => report.sizes[number], format: count, draw: sizeOf },
    report.isSegmented && { title: ranked.topic ? "topics" : "segments", draw: strip },
    ranked.tag && { title: "tags", draw: (number) => codesIn(number, "tag") },
    !ranked.tag &&
      ranked.label &&
      !report.isSegmented && { title: "labels", draw: (number) => codesIn(number, "label") },
  ];
  return [
    sampleNote(),
    el(
      "section.card",
      el("div.filters", codeFilters(), searchBox("text or dialogue name")),
      el("div.legend", legend()),
      table("dialogues", columns.filter(Boolean), shown, { paging: DIALOGUE_PAGING }),
    ),
  ];
}

function sizeOf(number) {
  const held = !isWhole(number) && el("span.off", `${count(rowsOf(number).length)} of `);
  return [held, count(report.sizes[number])];
}

function codesIn(number, kind) {
  const own = new Set(rowsOf(number).flatMap((row) => namedCodesOf(row, kind)));
  return ranked[kind].filter((code) => own.has(code)).map(codeChip);
}

function legend() {
  const key = (code) => el("span.key", { "--fill": code.colour }, el("bdi", code.name));
  return ranked.topic
    ?.filter((code) => code.utterances)
    .slice(0, 2 * PALETTE.length)
    .map(key);
}

// Rows that stand together, in one segment and with one topic.
function runsOf(rows) {
  const runs = [];
  for (const row of rows) {
    const [segment, [topic], last] = [
      report.rowSegments[row],
      namedCodesOf(row, "topic"),
      runs.at(-1),
    ];
    if (last?.segment === segment && last.topic === topic) last.size++;
    else runs.push({ row, size: 1, segment, topic, isCut: last && last.segment !== segment });
  }
  return runs;
}

// The keyboard reaches a dialogue by its name, so the strip has no tab stops.
function strip(number) {
  const runs = runsOf(rowsOf(number));
  const piece = ({ row, size, segment, topic, isCut }) => {
    const title = `${topic?.name ?? `Segment ${segment}`}: ${counted(size, "utterance")}`;
    const attributes = { href: toDialogue(number, row), title, tabindex: -1 };
    return el(
      `a.${isCut && runs.length < MOST_IN_STRIP / 3 ? "cut" : ""}.${topic || !ranked.topic ? "" : "unnamed"}`,
      { ...attributes, "--size": size, "--fill": topic?.colour },
      el("bdi", topic?.name),
    );
  };
  const step = Math.ceil(runs.length / MOST_IN_STRIP);
  return el("div.strip", runs.filter((_, n) => n % step === 0).map(piece));
}

function transcript(number) {
  const [rows, { target }] = [rowsOf(number), state()];
  const runs = new Map(runsOf(rows).map((run) => [run.row, run]));
  const heading = ({ segment, topic }) => el("h3", `Segment ${segment} `, topic && codeChip(topic));
  const turn = (row) => [
    report.isSegmented && runs.has(row) && heading(runs.get(row)),
    el(
      `div.turn.${row === +target ? "target" : ""}`,
      { "--fill": namedCodesOf(row, "topic")[0]?.colour },
      codedUtterance(row),
      el("div.codes", ["tag", "label"].flatMap((kind) => namedCodesOf(row, kind)).map(codeChip)),
    ),
  ];
  const partial = `This page holds ${count(rows.length)} of its ${counted(report.sizes[number], "utterance")}.`;
  return card(
    ["Dialogue ", el("bdi", dialogueName(number))],
    !isWhole(number) && partial,
    report.isSegmented && strip(number),
    paged(rows, (page) => el("div.transcript", page.map(turn)), TURN_PAGING),
  );
}
