"""An evaluation on standard output: a digest for people, or one whole table."""

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.grid import for_programs, grid
from ruledsl.cli.views.screen import Screen
from ruledsl.core.diagnostics import counted
from ruledsl.evaluation.results import Results, System
from ruledsl.evaluation.tables import (
    DETAILS,
    TITLES,
    Record,
    build_table,
    describe_data,
    explain_scores,
    interval,
    ranked_scores,
)

# The most rows that the digest shows of each table.
ROOM = {"labels": 100, "names": 100, "confusions": 8, "errors": 10, "rules": 30}
DIGESTS = {
    "labels": ("labels", "confusions", "rules"),
    "segments": ("confusions", "rules"),
    "tags": ("errors", "rules", "names"),
    "slots": ("errors", "rules", "names"),
}
WORST = 15  # shown instead, of labels or rules that do not fit
NO_LABEL = "(no label)"


def format_evaluation(evaluation: Results, table: str | None, format: str) -> bytes:
    if format != "table":
        records = build_table(table or "scores", evaluation)
        return for_programs(records, ("system", *TITLES[table or "scores"]), format)
    view = _View(evaluation, Screen.of_stdout())
    return view.screen.encode(view.whole(table) if table else view.digest())


def format_sample_scores(records: list[Record], format: str) -> bytes:
    if format != "table":
        return for_programs(records, (), format)
    screen = Screen.of_stdout()
    marked, sampled = (sum(record[field] for record in records) for field in ("marked", "sampled"))
    heading = f"Precision on the sample, with {marked:,} of {counted(sampled, 'row')} marked"
    fields = ("kind", "name", "precision", "interval", "right", "marked")
    titles = {field: field for field in fields} | {"interval": TITLES["scores"]["interval"]}
    rows = grid([record | {"interval": interval(record)} for record in records], titles, screen)
    return screen.encode([screen.paint(heading, "heading"), *rows])


class _View:
    def __init__(self, evaluation: Results, screen: Screen) -> None:
        self.evaluation = evaluation
        self.screen = screen

    def digest(self) -> list[str]:
        """The scores come first. The last line repeats them, as they may have scrolled away."""
        asked = [each for each in self.evaluation.systems if each.kind in ("rules", "method")]
        details = [
            line
            for system in asked
            for table in DIGESTS[system.task]
            for line in self._excerpt(system, table)
        ]
        return [*self._scores(), "", *details, self._headline(asked)] if details else self._scores()

    def _headline(self, systems: list[System]) -> str:
        measure = "Accuracy" if "labels" in self.evaluation.tasks else "F1"
        ranked = sorted(systems, key=lambda each: -each.main_score)
        scores = ", ".join(f"{safe(each.name)} {each.main_score:.3f}" for each in ranked)
        return self.screen.paint(f"{measure}: {scores}", "heading")

    def whole(self, table: str) -> list[str]:
        if table == "scores":
            return self._scores()
        return [
            line
            for system in self.evaluation.systems
            if system.files
            for line in self._section(system, table, table, self._records(system, table))
        ]

    def _scores(self) -> list[str]:
        evaluation = self.evaluation
        records = ranked_scores(evaluation)
        for record in records:
            if record["kind"] == "method":
                record["system"] += " (learned)"
        titles = {field: title for field, title in TITLES["scores"].items() if field in records[0]}
        heading = self.screen.paint(f"Scores on {describe_data(evaluation)}", "heading")
        notes = [
            self.screen.hang("", safe(note), keep_words=True) for note in explain_scores(evaluation)
        ]
        quiet = [self.screen.paint(note, "quiet") for note in notes]
        return [heading, *grid(records, titles, self.screen), "", *quiet]

    def _excerpt(self, system: System, table: str) -> list[str]:
        records = self._records(system, table)
        total, heading, room = len(records), table, ROOM[table]
        if table == "confusions":
            heading, records = "commonest confusions", records[:room]
        elif table == "errors":
            heading, records = "first errors", records[:room]
        elif table in ("labels", "names") and total > room:
            heading += " with the most errors"
            records = sorted(records, key=_errors, reverse=True)[:WORST]
        elif table == "rules":
            if total > room or system.kind == "method":
                wrong = (record for record in records if record["errors"])
                records = sorted(wrong, key=lambda record: -record["errors"])[:WORST]
                heading = "rules with the most errors"
            records = [record | {"examples": []} for record in records]
        if len(records) < total:
            heading += f" ({len(records)} of {total:,}; --show {table} prints all)"
        return self._section(system, table, heading, records) if records else []

    def _records(self, system: System, table: str) -> list[Record]:
        return [
            record | {"predicted": NO_LABEL} if record.get("predicted", "") is None else record
            for record in DETAILS[table](self.evaluation, system)
        ]

    def _section(
        self, system: System, table: str, heading: str, records: list[Record]
    ) -> list[str]:
        if table == "occupancy" and system.kind == "method":
            heading += f" ({counted(len(system.files), 'file')}, each on its training rows)"
        optional = {"fold", "label", "dialogue", "stretch", "value"}
        titles = {
            field: title
            for field, title in TITLES[table].items()
            if any(field in record for record in records[:1])
            and (field not in optional or any(record[field] is not None for record in records))
        }
        if "value" in titles:  # as it is, not as a count or a score
            records = [
                each | {"value": None if each["value"] is None else str(each["value"])}
                for each in records
            ]
        title = self.screen.paint(f"{safe(system.name)}: {heading}", "heading")
        return [title, *(grid(records, titles, self.screen) if records else ["  none"]), ""]


def _errors(score: Record) -> float:
    if "missed" in score:
        return float(score["missed"] + score["false"])
    return float(score["examples"] * (1 - (score["recall"] or 0)))
