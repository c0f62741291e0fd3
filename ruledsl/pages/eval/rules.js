// The rule file, with what each rule did beside it.

const RULE_PAGING = { size: 100, noun: "rule", key: (rule) => rule.number };

function rules(system) {
  const { fold, only, target } = state();
  const file = system.files.find((each) => each.fold === +fold) ?? system.files[0];
  const own = rulesOf(system, file);

  const sought = soughtText();
  const textOf = (rule) => [rule.name, ...rule.lines.slice(rule.line - 1, rule.end)].join("\n");
  let shown = own.filter((rule) => !sought || folded(textOf(rule)).includes(sought));
  if (only === "idle") shown = shown.filter((rule) => rule.idle);
  if (only === "errors")
    shown = shown.filter((rule) => rule.errors).sort((a, b) => b.errors - a.errors);
  const whole = !only && !sought;
  const most = own.reduce((most, rule) => Math.max(most, rule.hits), 1);

  const between = (lines, from, to) =>
    whole && from < to && el("div.block.between", el("div"), source(lines, from, to));
  const block = (rule) => {
    const kind = rule.idle ? "idle" : rule.errors * 2 > rule.hits ? "failing" : "working";
    return [
      whole && rule.source > 0 && !rule.after && el("h3", file.sources[rule.source].name),
      between(rule.lines, rule.after, rule.line - 1),
      el(
        `div.block.${kind}.${rule.number === +target ? "target" : ""}`,
        coverage(rule, most),
        rule.lines.length ? source(rule.lines, rule.line - 1, rule.end) : el("code", rule.name),
      ),
      rule.isLast && between(rule.lines, rule.end, rule.lines.length),
    ];
  };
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
  const firing = own.filter((rule) => !rule.idle).length;
  const hint = [
    `${count(firing)} of ${counted(own.length, "rule")} fire on `,
    file.fold ? "this fold's held-out rows." : "this data.",
    file.weighted && " An utterance is a hit for the rule that adds most to its label.",
  ];
  const listing = (page) => el("div.source", page.map(block));
  return el("section.card", filters, el("p.hint", hint), paged(shown, listing, RULE_PAGING));
}

// By line: the file's own, then those of each file that it includes.
function rulesOf(system, file) {
  const texts = file.sources.map(({ text }) => (text ? text.replace(/\n$/, "").split("\n") : []));
  return system.rules
    .map((rule, number) => ({ ...rule, number }))
    .filter((rule) => rule.fold === file.fold)
    .sort((a, b) => a.source - b.source || a.line - b.line)
    .map((rule, n, sorted) => ({
      ...rule,
      lines: texts[rule.source],
      after: sorted[n - 1]?.source === rule.source ? sorted[n - 1].end : 0,
      isLast: sorted[n + 1]?.source !== rule.source,
      idle: !(file.weighted ? rule.matches : rule.hits),
    }));
}

function coverage(rule, most) {
  const hidden = rule.matches > rule.hits && el("span.off", `matches ${count(rule.matches)}`);
  if (!rule.hits) return el("div.coverage", hidden ? ["no hits", hidden] : "never matches");
  const listing = (outcome) => toView("utterances", { rule: rule.number, outcome });
  return el(
    "div.coverage",
    el("span.bar.split", { "--share": rule.hits / most, "--wrong-share": rule.errors / rule.hits }),
    link(listing(), counted(rule.hits, "hit")),
    rule.errors > 0 && el("a.errors", { href: listing("wrong") }, `${count(rule.errors)} wrong`),
  );
}

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|;.*/g;

function source(lines, from, to) {
  const line = (text, n) => {
    const offset = (index) => Array.from(text.slice(0, index)).length;
    const colours = [...text.matchAll(STRING_OR_COMMENT)].map(({ 0: found, index }) => [
      offset(index),
      offset(index + found.length),
      "",
      found[0] === ";" ? "comment" : "string",
    ]);
    return el("div.line", el("span.off", from + n + 1), el("code", marked(text, colours, "span")));
  };
  return el("div", lines.slice(from, to).map(line));
}
