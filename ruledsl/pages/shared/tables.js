// Tables that sort, and matrices that are one tab stop.

// A column has a `title`, and may have:
//   `value(record)`, by which it sorts;
//   `format(value)`, if the value is a number;
//   `draw(record, text)`, for a cell that is more than that text.
// `attributes(record)` gives those of a row. With `paging`, the options of `paged`, a long table is
// shown a page at a time.
function table(id, columns, records, { attributes = () => ({}), paging } = {}) {
  const field = `${id}-sort`;
  const [, descending, chosen] = /^(-?)(\d+)$/.exec(state()[field]) ?? [];
  const kind = (column) => (column.format ? "number" : "");

  const heading = (column, n) => {
    if (!column.value) return el("th", column.title);
    const isChosen = n === +chosen;
    const down = isChosen ? !descending : column.format;
    const firstPage = paging && { [paging.id ? `${paging.id}-page` : "page"]: "" };
    const href = rearranged({ [field]: `${down ? "-" : ""}${n}`, ...firstPage });
    return el(
      `th.${kind(column)}`,
      { "aria-sort": isChosen && (descending ? "descending" : "ascending") },
      el("a", { href, "data-stay": true, title: "Sort" }, column.title),
    );
  };
  const cell = (record, column) => {
    const value = column.value?.(record);
    if (value === null) return el(`td.${kind(column)}`, "–");
    const text = column.format ? column.format(value) : value;
    return el(`td.${kind(column)}`, column.draw ? column.draw(record, text) : el("bdi", text));
  };
  const row = (record) =>
    el(
      "tr",
      attributes(record),
      columns.map((each) => cell(record, each)),
    );
  const draw = (shown) =>
    el(
      "div.scroll",
      el(
        `table.list.${id}`,
        el("thead", el("tr", columns.map(heading))),
        el("tbody", shown.map(row)),
      ),
    );
  const sorted = columns[chosen]?.value ? sortedBy(records, columns[chosen], descending) : records;
  return paging ? paged(sorted, draw, paging) : draw(sorted);
}

const collator = new Intl.Collator("ja", { numeric: true });

// Undefined values come last in both directions.
function sortedBy(records, { value, format }, descending) {
  const compare = format ? (a, b) => a - b : collator.compare;
  return records
    .map((record) => [value(record), record])
    .sort(([a], [b]) => (a === null) - (b === null) || compare(a, b) * (descending ? -1 : 1))
    .map(([, record]) => record);
}

// `rows` and `columns` have a {text, href} for each heading. `cell(row, column)` returns the same
// with a `title` and a `share` that sets the depth of its colour, or only a `kind` if it is empty.
function matrix(kind, rows, columns, cell) {
  const anchor = ({ href, text, title }) => el("a", { href, title, tabindex: -1 }, text);
  const heading = (each) => el("th", anchor({ title: each.text, ...each }));
  const drawn = (each) =>
    el(`td.${each.kind ?? ""}`, { "--share": each.share }, each.href && anchor(each));
  const node = el(
    `table.matrix.${kind}`,
    el("thead", el("tr", el("td"), columns.map(heading))),
    el(
      "tbody",
      rows.map((row) =>
        el(
          "tr",
          heading(row),
          columns.map((column) => drawn(cell(row, column))),
        ),
      ),
    ),
  );
  node.querySelector("tbody td a")?.setAttribute("tabindex", 0);
  return el("div.scroll", node);
}

function enterMatrix({ target }) {
  const node = target.closest?.(".matrix");
  if (!node) return;
  for (const stop of all("[tabindex='0']", node)) stop.tabIndex = -1;
  target.tabIndex = 0;
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// An arrow key moves to the next cell in its direction that is not empty.
function moveInMatrix(event) {
  const cell = event.target.closest(".matrix :is(td, th)");
  if (!cell || !ARROWS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [[down, right], { rows }] = [ARROWS[event.key], cell.closest("table")];
  for (let steps = 1; ; steps++) {
    const next =
      rows[cell.parentNode.rowIndex + steps * down]?.cells[cell.cellIndex + steps * right];
    if (!next || next.firstChild) return next?.firstChild.focus();
  }
}
