// The utterances, narrowed by code, by the chosen column or by text.

const UTTERANCE_PAGING = { size: 100, noun: "utterance" };

function utterances() {
  const [text, chosen] = [report.texts[state().like], chosenCodes()];
  const tests = [
    codeTest("code"),
    codeTest("also"),
    searchTest(),
    (row) => text === undefined || report.texts[row] === text,
  ];
  const rows = rowNumbers.filter((row) => tests.every((test) => test(row)));
  const codeColumn = (kind) => ({
    title: kind === "tag" ? "tags" : kind,
    value: (row) => namedCodesOf(row, kind).map(codeName).join(" ") || null,
    draw: (row) => namedCodesOf(row, kind).map(codeChip),
  });
  const columns = [
    report.starts.length && {
      title: "dialogue",
      value: (row) => dialogueName(dialogueOf[row]),
      draw: (row, name) => el("a.name", { href: toDialogue(dialogueOf[row], row) }, name),
    },
    { title: "line", value: (row) => report.lines[row], format: String },
    { title: "utterance", draw: (row) => codedUtterance(row, chosen) },
    ...KINDS.map(codeColumn),
  ];
  const like = text !== undefined && filterChip("like", `「${text.slice(0, 30)}」`);
  return [
    sampleNote(),
    el(
      "section.card",
      el("div.filters", codeFilters(), searchBox("text"), like),
      table("utterances", columns.filter(Boolean), rows, { paging: UTTERANCE_PAGING }),
    ),
  ];
}
