// What the views share. Strings only ever become text nodes, never markup.
"use strict";

const report = JSON.parse(document.getElementById("contents").textContent);
const rowNumbers = [...report.texts.keys()];
const dialogueOf = new Int32Array(report.texts.length);
report.starts.forEach((start, n) => dialogueOf.fill(n, start, report.starts[n + 1]));

// `el("td.number", {title}, child, …)`. The properties are optional, and false children are skipped.
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat(2)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

// The address holds what is shown, so that the back button and bookmarks work.
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (fields) =>
  "#" + new URLSearchParams(Object.entries(fields).filter(([, v]) => v !== undefined && v !== ""));
const within = (change) => address({ ...state(), page: "", row: "", ...change });
const toView = (view, fields) => address({ system: state().system, view, ...fields });
const link = (href, ...children) => el("a", { href }, ...children);

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const labelName = (number) => report.labels[number] ?? "(no label)";
const ruleName = (rule) => (rule.fold ? `${rule.name} (fold ${rule.fold})` : rule.name);
const isWrong = (system, row) =>
  report.gold[row] >= 0 && report.gold[row] !== system.predicted[row];

function card(title, hint, ...children) {
  return el("section.card", el("h2", title), hint && el("p.hint", hint), ...children);
}

function bar(share, kind = "") {
  const node = el(`span.bar.${kind}`);
  node.style.setProperty("--share", share);
  return node;
}

const COUNTS = new Set(["rules", "examples"]);

// `cells` draws the fields that are more than a plain value.
function table(titles, records, cells = {}) {
  const fields = Object.keys(titles).filter((field) => field in records[0]);
  const kind = (field) => (records.some((r) => typeof r[field] === "string") ? "" : "number");
  const kinds = Object.fromEntries(fields.map((field) => [field, kind(field)]));
  const cell = (record, field) => {
    const value = record[field];
    if (value === null) return "–";
    const text = !kinds[field] ? value : COUNTS.has(field) ? count(value) : value.toFixed(3);
    return cells[field] ? cells[field](record, text) : text;
  };
  const row = (record) =>
    el(
      `tr.${record.style ?? ""}`,
      fields.map((f) => el(`td.${kinds[f]}`, cell(record, f))),
    );
  const heading = el(
    "tr",
    fields.map((field) => el(`th.${kinds[field]}`, titles[field])),
  );
  return el("div.scroll", el("table.list", el("thead", heading), el("tbody", records.map(row))));
}

// A menu that sets one field of the address. `options` has [value, text] pairs.
function menu(title, field, options, go = within) {
  const select = el(
    "select",
    { name: field },
    options.map(([value, text]) => new Option(text, value)),
  );
  select.selectedIndex = Math.max(
    options.findIndex(([v]) => String(v) === state()[field]),
    0,
  );
  select.onchange = () => (location.hash = go({ [field]: select.value }));
  return el("label", title, select);
}

function searchBox(placeholder) {
  const box = el("input", { type: "search", name: "find", placeholder, value: state().find ?? "" });
  box.onchange = () => (location.hash = within({ find: box.value }));
  return el("label", "Find", box);
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

// Only one page of a long list is ever in the document. `wanted` is the index of an item to show.
function paged(items, size, noun, draw, wanted = 0) {
  const last = Math.max(Math.ceil(items.length / size), 1);
  const page = Math.min(Math.max(+state().page || Math.floor(wanted / size) + 1, 1), last);
  const step = (text, to) =>
    to === page || to < 1 || to > last ? el("span.off", text) : link(within({ page: to }), text);
  const pager = () =>
    el(
      "nav.pager",
      el("span.total", counted(items.length, noun)),
      last > 1 && [
        step("First", 1),
        step("Previous", page - 1),
        el("span", `${count(page)} of ${count(last)}`),
        step("Next", page + 1),
        step("Last", last),
      ],
    );
  return [
    pager(),
    items.length > 0 && draw(items.slice((page - 1) * size, page * size)),
    last > 1 && pager(),
  ];
}

// Offsets count code points, while a string's indexes count UTF-16 units.
const codePoints = (row) => Array.from(report.texts[row]);

function highlighted(row, marks = []) {
  const characters = codePoints(row);
  const pieces = [];
  let done = 0;
  const own = marks.filter(([at]) => at === row).sort((a, b) => a[1] - b[1]);
  for (const [, from, to, name] of own) {
    const start = Math.max(from, done);
    if (start >= to) continue;
    const stretch = characters.slice(start, to).join("");
    pieces.push(characters.slice(done, start).join(""), el("mark", { title: name ?? "" }, stretch));
    done = to;
  }
  const speaker = report.speakers[row];
  return [
    speaker && el("bdi.speaker", speaker),
    el("bdi.text", pieces, characters.slice(done).join("")),
  ];
}

function ruleLink(system, row) {
  const rule = system.winners[row];
  if (rule < 0) return el("span.off", "no rule");
  const fold = system.rules[rule].fold ?? "";
  return el("a.rule", { href: toView("rules", { rule, fold }) }, ruleName(system.rules[rule]));
}
