// The address says what is shown, and its history entry where the reader was in it. So the back
// button, reloading and bookmarks all work.
//
// A page defines `frame()`, which returns {subject, file, summary, views, controls}. `views` maps
// each tab's name to the function that draws it.

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (fields) =>
  "#" + new URLSearchParams(Object.entries(fields).filter(([, v]) => v !== undefined && v !== ""));

// `target` is an item to go to and point out, and `near` one whose page is to be shown.
const rearranged = (change) => address({ ...state(), target: "", near: "", ...change });
// Another choice of items starts at its first page. `of` is the count that led to a sample.
const filtered = (change) => rearranged({ page: "", of: "", ...change });
const toView = (view, fields) => address({ system: state().system, view, ...fields });

// A scroll is recorded once it has paused for this long: browsers limit changes to the history.
const SCROLL_PAUSE_MS = 150;
let scrollTimer;

function start() {
  history.scrollRestoration = "manual";
  addEventListener("click", followLink);
  addEventListener("input", useControl);
  addEventListener("compositionend", useControl);
  addEventListener("change", useControl);
  addEventListener("keydown", moveInMatrix);
  addEventListener("focusin", enterMatrix);
  addEventListener("beforeunload", savePlace);
  addEventListener("popstate", arrive);
  const scrolled = () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(savePlace, SCROLL_PAUSE_MS);
  };
  addEventListener("scroll", scrolled, { capture: true });
  arrive();
}

function draw() {
  const { subject, file, summary, views, controls } = frame();
  const names = Object.keys(views);
  const view = names.includes(state().view) ? state().view : names[0];
  const tab = (name) => el("a", { href: toView(name), "aria-current": name === view }, name);
  const title = el("h1", el("bdi", subject), el("span.off", " on "), el("bdi", file));
  document.title = `${subject} on ${file} · ruledsl`;
  patchChildren(document.querySelector("header"), [
    el("div.title", title, el("p.hint", summary)),
    el("nav.tabs", names.map(tab), controls),
  ]);

  const main = document.querySelector("main");
  const hadFocus = main.contains(document.activeElement);
  if (main.dataset.view !== view) main.replaceChildren();
  main.dataset.view = view;
  patchChildren(main, [el("div", views[view]())]);
  if (hadFocus && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
}

function savePlace() {
  clearTimeout(scrollTimer);
  const place = {
    top: scrollY,
    panes: all(".scroll").map((pane) => [pane.scrollLeft, pane.scrollTop]),
    opened: all("details").map((details) => details.open),
    focus: all("a, input, select").indexOf(document.activeElement),
  };
  history.replaceState(place, "");
}

function arrive() {
  clearTimeout(scrollTimer);
  draw();
  const [place, target] = [history.state, document.querySelector(".target")];
  if (place) {
    all("details").forEach((details, n) => (details.open = place.opened[n]));
    all(".scroll").forEach((pane, n) => pane.scrollTo(...(place.panes[n] ?? [0, 0])));
    all("a, input, select")[place.focus]?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  } else if (target) target.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}

// With `stay`, the window does not scroll.
function go(href, stay) {
  savePlace();
  history.pushState(null, "", href);
  if (stay) draw();
  else arrive();
}

function followLink(event) {
  const anchor = event.target.closest("a[href]");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (!anchor.ariaDisabled) go(anchor.getAttribute("href"), "stay" in anchor.dataset);
}

// Each menu and search box sets the field of its name.
function useControl({ target: { name, value, type }, isComposing }) {
  const before = state()[name] ?? "";
  if (!name || isComposing || value === before) return;
  if (name === "system") return switchSystem(value);
  if (type !== "search" || !before) return go(filtered({ [name]: value }), true);
  // The rest of the keystrokes share the history entry of the first.
  history.replaceState(null, "", filtered({ [name]: value }));
  draw();
}

// Keeps the utterance at the top of the window in its place, or else the next one that is listed.
function switchSystem(system) {
  const top = (node) => node.getBoundingClientRect().top;
  const edge = document.querySelector("header").getBoundingClientRect().bottom;
  const first = scrollY > 0 && all("[data-row]").find((node) => top(node) >= edge);
  const [near, offset] = first ? [first.dataset.row, top(first)] : [""];
  // Rules and folds are numbered within one system.
  go(rearranged({ system, rule: "", fold: "", ...(first && { near, page: "" }) }), true);
  if (!first) return;
  const rows = all("[data-row]");
  const same =
    rows[
      nearestIndex(
        rows.map((node) => +node.dataset.row),
        +near,
      )
    ];
  if (same) scrollBy(0, top(same) - offset);
}

function nearestIndex(numbers, wanted) {
  if (numbers.includes(wanted)) return numbers.indexOf(wanted);
  const later = numbers.findIndex((number) => number > wanted);
  return later < 0 ? numbers.length - 1 : later;
}
