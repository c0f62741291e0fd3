"""A report as flat tables, which the terminal, JSONL, CSV and the workbook all show."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ruledsl.analysis.naming import shown
from ruledsl.core.diagnostics import counted, did_you_mean, fault
from ruledsl.corpus.batch import Record
from ruledsl.corpus.writers import kept_names
from ruledsl.explore.counts import Counts, Tally

MOST_UNCOVERED = 1000
ROWS_AT_ONCE, CELLS_AT_ONCE = 20_000, 200_000  # more saves calls, and costs memory
FIGURES = ("utterances", "utterance_share", "dialogues", "dialogue_share")


def describe_data(counts: Counts) -> str:
    """As in `211 utterances, 16 dialogues, 45 segments`."""
    parts = [counted(counts.total.utterances, "utterance")]
    if counts.log.has_dialogues:
        parts.append(counted(counts.total.dialogues, "dialogue"))
    if counts.is_segmented:
        parts.append(counted(len(counts.segments.sizes), "segment"))
    return ", ".join(parts)


def _figures(found: Tally, total: Tally) -> Record:
    utterances, dialogues = map(int, found)
    shares = utterances / int(total.utterances), dialogues / int(total.dialogues)
    return dict(zip(FIGURES, (utterances, shares[0], dialogues, shares[1]), strict=True))


def code_record(counts: Counts, code: int) -> Record:
    found = Tally(*(column[code] for column in counts.by_code))
    return counts.log.codes[code]._asdict() | _figures(found, counts.total)


def _cells(counts: Counts) -> Iterator[tuple[int, str, Record]]:
    """Each code, value of the column, and figures, where the count is not 0."""
    tables = [table.tocsc().sorted_indices() for table in counts.cross]
    places = np.argsort(counts.largest_groups())
    for code in counts.named:
        own = [slice(*table.indptr[code : code + 2]) for table in tables]
        figures = (table.data[part] for table, part in zip(tables, own, strict=True))
        cells = zip(tables[0].indices[own[0]], *figures, strict=True)
        for group, *found in sorted(cells, key=lambda cell: places[cell[0]]):
            total = Tally(*(column[group] for column in counts.by_group))
            yield code, counts.log.groups.values[group], _figures(Tally(*found), total)


def summary(counts: Counts) -> Iterator[Record]:
    records = {code: code_record(counts, code) for code in counts.named}
    if counts.by:
        for record in records.values():
            record["by"] = {}
        for code, value, figures in _cells(counts):
            records[code]["by"][value] = figures
    return iter(records.values())


def by(counts: Counts) -> Iterator[Record]:
    if counts.by is None:
        raise fault("bad-option", "the table `by` needs a column", hint="name one with --by")
    (column,) = kept_names([counts.by], ("kind", "name", *FIGURES))
    for code, value, figures in _cells(counts):
        yield counts.log.codes[code]._asdict() | {column: value} | figures


def pairs(counts: Counts) -> Iterator[Record]:
    codes = counts.log.codes
    for first, second, both, jaccard in counts.pairs:
        yield {
            "tag": codes[first].name,
            "with": codes[second].name,
            "utterances": both.utterances,
            "utterance_jaccard": jaccard.utterances,
            "dialogues": both.dialogues,
            "dialogue_jaccard": jaccard.dialogues,
        }


def uncovered(counts: Counts, most: int = MOST_UNCOVERED) -> Iterator[Record]:
    rows, sizes = counts.commonest_uncovered(most)
    for turn, size in zip(counts.log.turns(rows), sizes.tolist(), strict=True):
        yield {"utterances": size, "text": shown(turn)}


def code_columns(counts: Counts, codes: Sequence[int], taken: Sequence[str]) -> list[str]:
    """Each code's name, after its kind where the name alone would stand twice in a header."""
    named = [counts.log.codes[code] for code in codes]
    uses = Counter([*taken, *(code.name for code in named)])
    columns = []
    for kind, name in named:
        column = name or kind
        while uses[column] > (column == name):
            column = f"{kind}:{column}"
        columns.append(column)
    return columns


def dialogues(counts: Counts) -> Iterator[Record]:
    """With the number of its utterances that have each code."""
    log, segments = counts.log, counts.segments
    columns: dict[str, Sequence[Any]] = {"dialogue": log.dialogues.values}
    own = ["dialogue", "utterances", "segments", "topics"]
    if counts.by and sum(counts.by_group.dialogues) == counts.total.dialogues:
        groups = np.empty(counts.total.dialogues, int)
        groups[log.dialogues.numbers] = log.groups.numbers
        (column,) = kept_names([counts.by], own)
        columns[column] = [log.groups.values[group] for group in groups.tolist()]
    columns["utterances"] = counts.dialogue_sizes.tolist()
    if counts.is_segmented:
        columns["segments"] = sizes = np.bincount(segments.dialogues).tolist()
    if log.rules.topics and counts.is_segmented:
        names = [log.codes[code].name or "?" for code in segments.topics.tolist()]
        edges = pairwise(np.cumsum([0, *sizes]).tolist())
        columns["topics"] = [" → ".join(names[start:stop]) for start, stop in edges]
    codes = [*counts.named, counts.uncovered]
    header = [*columns, *code_columns(counts, codes, list(columns))]
    tallies = dense_rows(counts.by_dialogue[:, codes])
    for *cells, tally in zip(*columns.values(), tallies, strict=True):
        yield dict(zip(header, (*cells, *tally), strict=True))


def dense_rows(table: Any) -> Iterator[list[int]]:
    """Of a sparse table that may be too large to fill in at once."""
    step = max(CELLS_AT_ONCE // table.shape[1], 1)
    for start in range(0, table.shape[0], step):
        yield from table[start : start + step].toarray().tolist()


def segments(counts: Counts) -> Iterator[Record]:
    """`text` is the utterance that named the segment, or else its first."""
    log, every = counts.log, counts.segments
    for start in range(0, len(every.sizes), ROWS_AT_ONCE):
        *figures, first_rows, last_rows, naming_rows = (
            column[start : start + ROWS_AT_ONCE] for column in every[1:]
        )
        found = zip(
            *(c.tolist() for c in (*figures, log.lines[first_rows], log.lines[last_rows])),
            strict=True,
        )
        for row, turn in zip(found, log.turns(naming_rows), strict=True):
            dialogue, number, topic, size, first_line, last_line = row
            yield {
                "dialogue": log.dialogues.values[dialogue],
                "segment": number,
                "topic": log.codes[topic].name if topic >= 0 else None,
                "utterances": size,
                "first_line": first_line,
                "last_line": last_line,
                "text": shown(turn),
            }


TABLES: dict[str, Callable[[Counts], Iterator[Record]]] = {
    table.__name__: table for table in (summary, by, pairs, uncovered, dialogues, segments)
}


def build_table(name: str, counts: Counts) -> list[Record]:
    if name not in TABLES:
        hint = did_you_mean(name, TABLES) or f"the tables are {', '.join(TABLES)}"
        raise fault("unknown-table", f"there is no table {name!r}", hint=hint)
    return list(TABLES[name](counts))
