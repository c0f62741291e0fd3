// Menus, the search box and the pager. Each stands for one field of the address.

// `options` has [value, text] pairs.
function menu(title, name, options) {
  const chosen = state()[name];
  const option = ([value, text]) => new Option(text, value, false, String(value) === chosen);
  return el("label", title, el("select", { name }, options.map(option)));
}

function searchBox(placeholder) {
  const box = el("input", { type: "search", name: "find", placeholder, autocomplete: "off" });
  box.value = state().find ?? "";
  return el("label", "Find", box);
}

// A filter that has no menu. A click takes it away.
function filterChip(name, text) {
  return el("a.chip", { href: filtered({ [name]: "" }), title: "Remove this filter" }, text, " ×");
}

// Only one page of a long list is ever in the document. `id` names a list that shares its view
// with others. `key` gives the number by which the address may name an item as `target` or `near`.
function paged(items, draw, { size, noun, id, key = (item) => item }) {
  const field = id ? `${id}-page` : "page";
  const wanted = id ? undefined : (state().target ?? state().near);
  const index = wanted === undefined ? 0 : nearestIndex(items.map(key), +wanted);
  const last = Math.max(Math.ceil(items.length / size), 1);
  const within = (number) => Math.min(Math.max(number, 1), last);
  const page = within(+state()[field] || Math.floor(index / size) + 1);
  const step = (text, to) => {
    const href = rearranged({ [field]: within(to) });
    return el("a", { href, "aria-disabled": within(to) === page, "data-stay": id }, text);
  };
  const pager = () =>
    el(
      "nav.pager",
      el("span.total", { role: "status" }, counted(items.length, noun)),
      last > 1 && [
        !id && step("First", 1),
        step("Previous", page - 1),
        el("span", `${count(page)} of ${count(last)}`),
        step("Next", page + 1),
        !id && step("Last", last),
      ],
    );
  return [
    !id && pager(),
    items.length > 0 && draw(items.slice((page - 1) * size, page * size)),
    last > 1 && pager(),
  ];
}
