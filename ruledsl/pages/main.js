// Draws the view that the address names.

const VIEWS = new Map(
  Object.entries({ overview, utterances, rules, ...(report.starts.length && { dialogues }) }),
);

function draw() {
  const system = report.systems[+state().system] ?? report.systems[0];
  const view = VIEWS.has(state().view) ? state().view : "overview";
  const tab = (name) => el(`a.${name === view ? "current" : ""}`, { href: toView(name) }, name);
  const systems = report.systems.map((each, number) => [number, each.name]);
  // Rules are numbered within one system.
  const switchSystem = (change) => within({ ...change, rule: "", fold: "", row: state().row });
  const focused = document.activeElement?.name;

  document.title = `${system.name} on ${report.file} · ruledsl`;
  document
    .querySelector("header")
    .replaceChildren(
      el(
        "div.title",
        el("h1", el("bdi", system.name), el("span.off", " on "), el("bdi", report.file)),
        el("p.hint", report.summary),
      ),
      el(
        "nav.tabs",
        [...VIEWS.keys()].map(tab),
        systems.length > 1 && menu("Showing", "system", systems, switchSystem),
      ),
    );
  document.querySelector("main").replaceChildren(el("div", VIEWS.get(view)(system)));
  document.getElementsByName(focused)[0]?.focus();
}

function navigate() {
  draw();
  const target = document.querySelector(".target");
  if (target) target.scrollIntoView({ block: "center" });
  else scrollTo(0, history.state?.scroll ?? 0);
}

// Going back returns to the same place in a long matrix or file.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scroll: scrollY }, ""));
addEventListener("hashchange", navigate);
navigate();
