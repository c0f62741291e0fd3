"""What a report's page shows. The counts are of the whole log; the rows may be a sample."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ruledsl.analysis.naming import shown
from ruledsl.core.arrays import Array
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Record
from ruledsl.explore.counts import Counts, Pair
from ruledsl.explore.report_tables import code_record, describe_data
from ruledsl.induce.task import Progress
from ruledsl.pages.marks import find_marks
from ruledsl.pages.render import render_page
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

# More of any of these makes the page larger, and slower to write and to open.
MOST_ROWS = 20_000
MOST_GROUPS, MOST_PAIRS, MOST_UNCOVERED = 30, 100, 100
LEAST_EXAMPLES = 5  # of each code, however rare
LONGEST_RUN = 500  # a longer dialogue is sampled in stretches of this many rows

SEED = 0
PROGRESS_EVERY = 1000


def build_page(counts: Counts, name: str, progress: Progress) -> bytes:
    log = counts.log
    groups = counts.largest_groups(MOST_GROUPS) if counts.by else []
    pairs = counts.pairs[:MOST_PAIRS]
    uncovered, repeats = counts.commonest_uncovered(MOST_UNCOVERED)
    rows = np.arange(len(log))
    if len(log) > MOST_ROWS:
        chosen = [_random_rows(counts), uncovered, *_examples(counts, groups, pairs)]
        rows = np.unique(np.concatenate(chosen))
    rows = rows[np.argsort(log.dialogues.numbers[rows], kind="stable")]
    dialogues, starts = np.unique(log.dialogues.numbers[rows], return_index=True)
    progress("Gathering the page's utterances", 0, None)
    turns = log.turns(rows)
    places = dict(zip(rows.tolist(), range(len(rows)), strict=True))
    codes = log.has[rows].tolil().rows.tolist()
    contents = {
        "rules": Path(next(iter(log.rules.sources))).name,
        "file": Path(name).name,
        "summary": describe_data(counts),
        "total": counts.total._asdict(),
        "errors": len(log.errors),
        "warnings": [(each.message, each.hint) for each in counts.warnings],
        "codes": [code_record(counts, code) for code in range(len(log.codes))],
        "cross": counts.by and _cross(counts, groups),
        "pairs": pairs,
        "allPairs": len(counts.pairs),
        "uncovered": [
            (places[row], size)
            for row, size in zip(uncovered.tolist(), repeats.tolist(), strict=True)
        ],
        "dialogues": [log.dialogues.values[number] for number in dialogues.tolist()],
        "sizes": counts.dialogue_sizes[dialogues].tolist(),
        "starts": starts.tolist() if log.has_dialogues or counts.is_segmented else [],
        "texts": list(map(shown, turns)),
        "speakers": [turn.speaker or "" for turn in turns],
        "lines": log.lines[rows].tolist(),
        "rowCodes": codes,
        "throughout": _throughout(counts, rows),
        "rowGroups": log.groups.numbers[rows].tolist() if counts.by else [],
        "rowSegments": counts.segments.numbers[counts.segments.of_row[rows]].tolist(),
        "isSegmented": counts.is_segmented,
        "marks": dict(_marks(counts, turns, starts, codes, progress)),
    }
    return render_page("report", contents)


def _cross(counts: Counts, groups: list[int]) -> Record:
    cells = [table[groups].toarray().tolist() for table in counts.cross]
    shown = [
        {
            "number": group,
            "value": counts.log.groups.values[group],
            "utterances": {"all": int(counts.by_group.utterances[group]), "codes": utterances},
            "dialogues": {"all": int(counts.by_group.dialogues[group]), "codes": dialogues},
        }
        for group, utterances, dialogues in zip(groups, *cells, strict=True)
    ]
    return {"column": counts.by, "groups": shown, "allGroups": len(counts.log.groups.values)}


def _throughout(counts: Counts, rows: Array) -> dict[int, list[list[int]]]:
    """For each code with no name, a place in `rows` for each dialogue that counts as having it.

    A second list is by group. The page cannot work these out, as it may hold part of a dialogue.
    """

    def places(code: int, by_group: bool) -> list[int]:
        (found,) = np.isin(rows, counts.rows_throughout(code, by_group)).nonzero()
        columns = [log.dialogues, *([log.groups] if by_group else [])]
        owners = np.array([column.numbers[rows[found]] for column in columns])
        return list(found[np.unique(owners, axis=1, return_index=True)[1]].tolist())

    log = counts.log
    return {
        number: [places(number, False), places(number, True) if counts.by else []]
        for number, code in enumerate(log.codes)
        if code.name is None
    }


def _random_rows(counts: Counts) -> Array:
    """Whole dialogues, drawn until the page is full."""
    dialogues, sizes = counts.log.dialogues.numbers, counts.dialogue_sizes
    order = np.argsort(dialogues, kind="stable")
    place_in_dialogue = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    longest = LONGEST_RUN if counts.log.has_dialogues or counts.is_segmented else 1
    runs = (place_in_dialogue % longest == 0).cumsum() - 1
    drawn = np.random.default_rng(SEED).permutation(runs[-1] + 1)
    kept = drawn[np.bincount(runs)[drawn].cumsum() <= MOST_ROWS]
    rows: Array = order[np.isin(runs, kept)]
    return rows


def _examples(counts: Counts, groups: list[int], pairs: list[Pair]) -> Iterator[Array]:
    """Rows for every count on the page, so that none leads to an empty list."""
    log = counts.log
    for code in range(len(log.codes)):
        yield (rows := log.rows_with(code))[:LEAST_EXAMPLES]
        is_named = log.codes[code].name is not None
        if not is_named:
            yield counts.rows_throughout(code)[:LEAST_EXAMPLES]
        if groups:
            for own in [rows] if is_named else [rows, counts.rows_throughout(code, by_group=True)]:
                found, firsts = np.unique(log.groups.numbers[own], return_index=True)
                yield own[firsts[np.isin(found, groups)]]
    for pair in pairs:
        sides = [log.rows_with(code) for code in (pair.first, pair.second)]
        yield np.intersect1d(sides[0], sides[1], assume_unique=True)[:1]
        dialogues = [log.dialogues.numbers[rows] for rows in sides]
        shared = dialogues[0][np.isin(dialogues[0], dialogues[1]).argmax()]
        yield from (rows[own == shared][:1] for rows, own in zip(sides, dialogues, strict=True))


def _marks(
    counts: Counts, turns: list[Turn], starts: Array, codes: list[list[int]], progress: Progress
) -> Iterator[tuple[int, list[tuple[int, int, int]]]]:
    """For each row that has any: the start, end and code of the words that gave it its codes."""
    rules = counts.log.rules
    numbers = {tuple(code): number for number, code in enumerate(counts.log.codes)}
    results = rules.results(turns, starts)
    for row, result in enumerate(results):
        if row % PROGRESS_EVERY == 0:
            progress("Finding the matches", row, len(results))
        marks = [
            (start, end, numbers[code])
            for statement, code in _statements(rules, result)
            if numbers.get(code) in codes[row]  # part of a dialogue may get other answers
            for at, start, end, _ in find_marks(results, row, statement)
            if at == row
        ]
        if marks:
            yield row, marks


def _statements(rules: Rules, result: Result) -> Iterator[tuple[int, tuple[str, str | None]]]:
    for number in result.annotations:
        annotation = rules.annotations[number - len(rules.names)]
        yield number, (annotation.kind, annotation.label)
    if result.rule is not None:
        yield result.index, ("label", result.label)
