// The rule file, with what each rule did beside it.

const RULES_A_PAGE = 100;

function rules(system) {
  const { fold, only, find, rule: chosen } = state();
  const file = system.files.find((each) => each.fold === +fold) ?? system.files[0];
  const lines = file.text.replace(/\n$/, "").split("\n");
  const all = system.rules
    .map((rule, number) => ({ ...rule, number }))
    .filter((rule) => rule.fold === file.fold);
  all.forEach((rule, n) => {
    rule.after = all[n - 1]?.end ?? 0;
    rule.idle = !(file.weighted ? rule.matches : rule.hits);
  });

  const sought = folded(find ?? "");
  let shown = all.filter(
    (rule) => !sought || folded(lines.slice(rule.line - 1, rule.end).join("\n")).includes(sought),
  );
  if (only === "idle") shown = shown.filter((rule) => rule.idle);
  if (only === "errors")
    shown = shown.filter((rule) => rule.errors).sort((a, b) => b.errors - a.errors);
  const whole = !only && !sought;
  const most = all.reduce((most, rule) => Math.max(most, rule.hits), 1);

  const between = (from, to) =>
    whole && from < to && el("div.block.between", el("div"), source(lines, from, to));
  const block = (rule) => [
    between(rule.after, rule.line - 1),
    el(
      `div.block.${rule.idle ? "idle" : rule.errors * 2 > rule.hits ? "failing" : "working"}.${rule.number === +chosen ? "target" : ""}`,
      coverage(rule, most),
      file.text ? source(lines, rule.line - 1, rule.end) : el("code", rule.name),
    ),
    rule === all.at(-1) && between(rule.end, file.text ? lines.length : 0),
  ];
  const filters = el(
    "div.filters",
    file.fold &&
      menu(
        "Fold",
        "fold",
        system.files.map((each) => [each.fold, each.fold]),
      ),
    menu("Show", "only", [
      ["", "the whole file"],
      ["errors", "rules with errors, most first"],
      ["idle", "rules that never fire"],
    ]),
    searchBox("name, word or label"),
  );
  const firing = all.filter((rule) => !rule.idle).length;
  const hint =
    `${count(firing)} of ${counted(all.length, "rule")} fire on ${file.fold ? "this fold's held-out rows" : "this data"}.` +
    (file.weighted ? " An utterance is a hit for the rule that adds most to its label." : "");
  const wanted = Math.max(
    shown.findIndex((rule) => rule.number === +chosen),
    0,
  );
  const listing = (page) => el("div.source", page.map(block));
  return el(
    "section.card",
    filters,
    el("p.hint", hint),
    paged(shown, RULES_A_PAGE, "rule", listing, wanted),
  );
}

function coverage(rule, most) {
  const hidden = rule.matches > rule.hits && el("span.off", `matches ${count(rule.matches)}`);
  if (!rule.hits) return el("div.coverage", hidden ? ["no hits", hidden] : "never matches");
  const meter = bar(rule.hits / most, "split");
  meter.style.setProperty("--wrong-share", rule.errors / rule.hits);
  return el(
    "div.coverage",
    meter,
    link(toView("utterances", { rule: rule.number }), counted(rule.hits, "hit")),
    rule.errors > 0 &&
      el(
        "a.errors",
        { href: toView("utterances", { rule: rule.number, outcome: "wrong" }) },
        `${count(rule.errors)} wrong`,
      ),
  );
}

// Strings and comments stand at the odd indexes.
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*"|;.*)/;

function source(lines, from, to) {
  const piece = (text, n) =>
    n % 2 ? el(`span.${text[0] === ";" ? "comment" : "string"}`, text) : text;
  const line = (text, n) =>
    el(
      "div.line",
      el("span.off", String(from + n + 1)),
      el("code", text.split(STRING_OR_COMMENT).map(piece)),
    );
  return el("div", lines.slice(from, to).map(line));
}
