// Why a row got its answer: the rule and its words or, in a weighted file, both sums.
//
// A mark is [row, start, end, class]. `system.weighings[row]` has a {label, sum, terms} for each of
// two labels, and a term is [rule, weight, marks].

const TERMS_SHOWN = 5;

// The marks that fall in this row, as `utterance` takes them.
const marksIn = (row, marks) => marks.filter(([at]) => at === row).map((mark) => mark.slice(1));

function reason(system, row) {
  const sides = system.weighings[row];
  if (sides)
    return el(
      "div.weighing",
      sides.map((side) => sum(system, row, side)),
    );
  return el("div.reason", ruleLink(system, system.winners[row]), words(row, system.marks[row]));
}

function words(row, marks = []) {
  const place = (distance) =>
    `${Math.abs(distance) > 1 ? `${Math.abs(distance)} ` : ""}${distance < 0 ? "before" : "after"}: `;
  return marks.map(([at, start, end, name]) =>
    el(
      "bdi.word",
      { title: name },
      at !== row && place(at - row),
      `「${stretchOf(at, start, end)}」`,
    ),
  );
}

function sum(system, row, { label, sum, terms }) {
  const signed = (weight) => `${weight < 0 ? "−" : "+"}${+Math.abs(weight).toFixed(3)}`;
  const term = ([rule, weight, marks]) =>
    el(
      "span.term",
      [el("b", signed(weight)), " ", ruleLink(system, rule)],
      words(row, marks).map((word) => [" ", word]),
    );
  const rest = terms.slice(TERMS_SHOWN);
  const restSum = rest.reduce((total, [, weight]) => total + weight, 0);
  return [
    el("span.sum", el("bdi", label), " ", el("b", +sum.toFixed(3))),
    el(
      "div.terms",
      terms.length ? terms.slice(0, TERMS_SHOWN).map(term) : el("span.off", "no rule adds to it"),
      rest.length > 0 &&
        el(
          "details",
          el("summary", `${signed(restSum)} from ${count(rest.length)} more`),
          rest.map(term),
        ),
    ),
  ];
}
