// The page of `eval`: its tabs, and what they share.

const chosenSystem = () => report.systems[+state().system] ?? report.systems[0];

function frame() {
  const system = chosenSystem();
  const views = Object.entries({
    overview: system.judgements ? annotationOverview : overview,
    utterances: system.judgements ? annotatedUtterances : utterances,
    rules,
    ...(report.starts.length && { dialogues }),
  });
  const systems = report.systems.map((each, number) => [number || "", each.name]);
  return {
    subject: system.name,
    file: report.file,
    summary: report.summary,
    views: Object.fromEntries(views.map(([name, view]) => [name, () => view(system)])),
    controls: systems.length > 1 && menu("Showing", "system", systems),
  };
}

const labelName = (number) => report.labels[number] ?? "(no label)";
const ruleName = (rule) => (rule.fold ? `${rule.name} (fold ${rule.fold})` : rule.name);
const isBoundary = (label) => report.labels[label] === report.boundary;

// What the system got "right" in this row, gave though it is "false", or "missed".
function outcomes(system, row) {
  if (system.judgements) return (system.judgements[row] ?? []).map((each) => each.outcome);
  const [gold, predicted] = [report.gold[row], system.predicted[row]];
  if (gold < 0) return [];
  return [gold === predicted ? "right" : report.segments && isBoundary(gold) ? "missed" : "false"];
}

const isWrong = (system, row) => outcomes(system, row).some((outcome) => outcome !== "right");

function ruleLink(system, number) {
  const rule = system.rules[number];
  if (!rule) return el("span.off", "no rule");
  const href = toView("rules", { target: number, fold: rule.fold ?? "" });
  return el("a.rule", { href }, ruleName(rule));
}

const COUNTS = new Set(["rules", "examples", "right", "false", "missed", "wrong_values"]);

// A column for each of the `titles` that the records have. `cells` draws some of them.
function columnsOf(titles, records, cells = {}) {
  const column = ([field, title]) => ({
    title,
    value: (record) => record[field],
    format:
      !records.some((record) => typeof record[field] === "string") &&
      (COUNTS.has(field) ? count : (score) => score.toFixed(3)),
    draw: cells[field],
  });
  return Object.entries(titles)
    .filter(([field]) => field in (records[0] ?? {}))
    .map(column);
}

const withBar = (field) => (record, text) => [bar(record[field]), text];
