"""A report on standard output: a digest for people, or one whole table."""

from itertools import islice

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.grid import Share, for_programs, grid
from ruledsl.cli.views.screen import Screen
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.batch import Record
from ruledsl.explore import report_tables as tables
from ruledsl.explore.counts import Counts
from ruledsl.explore.counts_coding import Code

# The most that the digest shows of each.
MOST_CODES, MOST_GROUPS, MOST_PAIRS, MOST_UNCOVERED = 30, 8, 5, 5
LONGEST_BAR = 20
BY_DIALOGUE = ("dialogues", "dialogue_share", "dialogue_jaccard")
TITLES = {
    **dict.fromkeys(["utterance_share", "dialogue_share"], "share"),
    **dict.fromkeys(["utterance_jaccard", "dialogue_jaccard"], "Jaccard"),
}


def format_report(counts: Counts, table: str | None, format: str) -> bytes:
    if format != "table":
        records = tables.build_table(table or "summary", counts)
        return for_programs(records, (), format) if records else b""
    view = _View(counts, Screen.of_stdout())
    lines = view.rows(tables.build_table(table, counts)) if table else view.digest()
    return view.screen.encode(lines)


class _View:
    def __init__(self, counts: Counts, screen: Screen) -> None:
        self.counts, self.screen = counts, screen

    def digest(self) -> list[str]:
        counts = self.counts
        lines = [self.screen.paint(tables.describe_data(counts), "heading")]
        kinds = [kind for kind in ("topic", "tag", "label") if counts.ranked(kind)]
        for kind in kinds:
            lines += self._codes(kind)
        if counts.by and kinds:
            lines += self._cross([n for kind in kinds for n in counts.ranked(kind)[:MOST_CODES]])
        if pairs := list(islice(tables.pairs(counts), MOST_PAIRS)):
            heading = "Tags that go together" + _part(len(pairs), len(counts.pairs), "pairs")
            lines += self._section(heading, self.rows(pairs))
        return lines + self._uncovered()

    def rows(self, records: list[Record]) -> list[str]:
        if not records:
            return ["  none"]
        hidden = {"by"} if self.counts.log.has_dialogues else {"by", *BY_DIALOGUE}
        titles = {
            field: safe(TITLES.get(field, field)) for field in records[0] if field not in hidden
        }
        shares = [field for field, title in titles.items() if title == "share" != field]
        records = [record | {field: Share(record[field]) for field in shares} for record in records]
        return grid(records, titles, self.screen)

    def _section(self, heading: str, rows: list[str]) -> list[str]:
        return ["", self.screen.paint(safe(heading), "heading"), *rows]

    def _codes(self, kind: str) -> list[str]:
        counts = self.counts
        ranked = counts.ranked(kind)
        records = [tables.code_record(counts, code) for code in ranked[:MOST_CODES]]
        most = max(records[0]["utterances"], 1)
        for record in records:
            record[""] = "█" * round(LONGEST_BAR * record["utterances"] / most)
        heading = f"{kind.capitalize()}s" + _part(len(records), len(ranked), "summary")
        without = tables.code_record(counts, counts.log.codes.index(Code(kind, None)))
        if without["utterances"]:
            records.append(without | {"name": f"(no {kind})", "": ""})
        for record in records:
            del record["kind"]
        return self._section(heading, self.rows(records))

    def _cross(self, codes: list[int]) -> list[str]:
        counts, values = self.counts, self.counts.log.groups.values
        groups = counts.largest_groups(MOST_GROUPS)
        table = counts.cross.utterances[groups][:, codes].toarray().T.tolist()
        rows = [[*counts.log.codes[code], *row] for code, row in zip(codes, table, strict=True)]
        rows.append(["all", "", *counts.by_group.utterances[groups].tolist()])
        fields = ["kind", "name", *map(str, groups)]
        titles = ["", "", *(safe(values[group]) or "(empty)" for group in groups)]
        records = [dict(zip(fields, row, strict=True)) for row in rows]
        heading = f"Utterances by {counts.by}" + _part(len(groups), len(values), "by")
        return self._section(
            heading, grid(records, dict(zip(fields, titles, strict=True)), self.screen)
        )

    def _uncovered(self) -> list[str]:
        record = tables.code_record(self.counts, self.counts.uncovered)
        size, share = counted(record["utterances"], "utterance"), record["utterance_share"]
        heading = f"Uncovered: {size} ({Share(share)})"
        if commonest := list(tables.uncovered(self.counts, MOST_UNCOVERED)):
            hint = self.screen.paint("`ruledsl words --uncovered` lists their words.", "quiet")
            return self._section(f"{heading}, most often", [*self.rows(commonest)[1:], hint])
        return self._section(heading, [])


def _part(shown: int, total: int, table: str) -> str:
    return f" ({shown} of {total:,}; --show {table} prints all)" if shown < total else ""
