"""Whole inputs in memory, grouped by dialogue, for learning and scoring."""

import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Any, Literal

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span, UtteranceError, fault
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.cells import as_boundary, as_name, without_dittos
from ruledsl.corpus.chunk import add_fields, convert
from ruledsl.corpus.columns import (
    Columns,
    missing_column,
    rule_fields,
    warn_of_missing_fields,
)
from ruledsl.corpus.gold import gold_column, read_slots, read_tags
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.corpus.reader import open_input

MAX_PROBLEMS = 50

Answer = Literal["label", "boundary", "tags", "slots"]
Need = Answer | tuple[Answer, ...] | None


def read_dataset(
    path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    options: ReadOptions = DEFAULT_OPTIONS,
    need: Need = None,
    **settings: Any,
) -> Dataset:
    """From a file, a folder or a list of either. Any bad row is an error.

    `need` is the answer, or answers, that some row must have. `settings` are fields of
    `ReadOptions`, such as `text_column`.
    """
    return as_dataset(path, ReadOptions(**options._asdict() | settings), need)


def as_dataset(data: Any, options: ReadOptions = DEFAULT_OPTIONS, need: Need = None) -> Dataset:
    """From a Dataset, or anything that `open_input` takes, such as a path or a DataFrame."""
    if isinstance(data, Dataset):
        return _completed(data, options, need)
    if data is None:
        raise TypeError("data must be paths, a DataFrame or an iterable of mappings, not None")
    if "boundary" in _needs(need):
        options = options._replace(expect_speakers=True)
    batches = []
    problems = 0
    with open_input(data, options) as source:
        for chunk in source.chunks():
            batches.append(chunk.parse())
            problems += len(batches[-1].problems)
            if problems > MAX_PROBLEMS:
                break
    rows = Batch.join([Batch(source.name), *batches])
    return _group(rows, source.reader.columns, options, need)


def placed_in_data(error: UtteranceError, dataset: Dataset) -> RuledslError:
    """The same faults, at the file and line of each utterance."""
    return RuledslError(error.placed(dataset.places.__getitem__)[:MAX_PROBLEMS])


def _needs(need: Need) -> tuple[str, ...]:
    return (need,) if isinstance(need, str) else need or ()


def _group(rows: Batch, columns: Columns, options: ReadOptions, need: Need) -> Dataset:
    # A fault in a column that the caller has no use for does not stop it.
    needs = _needs(need)
    faults: Faults = {}
    labels = convert(rows, columns.label, as_name, faults if not needs or "label" in needs else {})
    labels = without_dittos(labels)
    boundaries = convert(
        rows, columns.boundary, as_boundary, faults if not needs or "boundary" in needs else {}
    )
    _raise_faults(rows, faults)
    if needs and not rows:
        raise fault("no-data", "there are no rows", Span(rows.file))
    for role, values in (("label", labels), ("boundary", boundaries)):
        if role in needs and all(value is None for value in values):
            _raise_unfilled(rows, getattr(columns, role), role, options)
    if True in boundaries and False not in boundaries:  # only the boundaries were marked
        boundaries = list(map(bool, boundaries))

    dialogues: dict[str, list[int]] = {}
    for row, name in enumerate(rows.dialogues):
        dialogues.setdefault(name, []).append(row)
    order = [row for members in dialogues.values() for row in members]
    turns = _turns(rows)
    gold = _gold(rows, columns, options, needs)
    marked = any(record.get(columns.dialogue) not in (None, "") for record in rows.records)
    # Files of examples that have nothing but their answers are lists, not conversations.
    only_lists = (
        len(dialogues) == len(set(rows.files))
        and (any(labels) or bool(gold))
        and not any(boundaries)
        and not any(turn.speaker for turn in turns)
    )
    return Dataset(
        [turns[row] for row in order],
        [labels[row] for row in order],
        [boundaries[row] for row in order],
        list(map(rows.place, order)),
        list(accumulate(map(len, dialogues.values()), initial=0))[:-1],
        list(dialogues),
        has_dialogues=(marked or len(dialogues) > 1) and not only_lists,
        records=[rows.records[row] for row in order],
        **{role: [answers[row] for row in order] for role, answers in gold.items()},
    )


def _gold(
    rows: Batch, columns: Columns, options: ReadOptions, needs: tuple[str, ...]
) -> dict[str, list[Any]]:
    """Tags and slots. Where nobody has asked for them, a column with faults is left unread."""
    names = rows.fields
    gold: dict[str, list[Any]] = {}
    for role in ("tags", "slots"):
        asked = role in needs or options.column(role) is not None
        if not asked and not gold_column(role, names, options):
            continue
        faults: Faults = {}
        answers: list[Any] = (
            read_tags(rows, names, columns, options, faults)
            if role == "tags"
            else read_slots(rows, names, options, faults)
        )
        if asked:
            _raise_faults(rows, faults)
            if role in needs and not any(answers):
                raise fault("no-data", f"no row has any {role}", Span(rows.file))
        if not faults:
            gold[role] = answers
    return gold


def _completed(dataset: Dataset, options: ReadOptions, need: Need) -> Dataset:
    """With the tags, slots and fields that were not asked for when it was read."""
    roles = [role for role in _needs(need) if role in ("tags", "slots")]
    lacking = tuple(role for role in roles if not any(getattr(dataset, role)))
    if not dataset or not (lacking or options.fields):
        return dataset
    files, lines = [at.file for at in dataset.places], [at.line for at in dataset.places]
    rows = Batch(files[0], dataset.records, lines, list(dataset.turns), files=files)
    columns = Columns(fields=rule_fields(dataset.columns, options))
    warn_of_missing_fields(dataset.columns, options, rows.file)
    faults: Faults = {}
    add_fields(rows, columns, faults)
    _raise_faults(rows, faults)
    gold = _gold(rows, columns, options, lacking) if lacking else {}
    changes: dict[str, Any] = {role: gold[role] for role in lacking}
    return replace(dataset, turns=_turns(rows), **changes)


def _turns(rows: Batch) -> list[Turn]:
    return [Turn(turn) if isinstance(turn, str) else turn for turn in rows.turns]


def _raise_faults(rows: Batch, faults: Faults) -> None:
    new = {
        row: each
        for row, each in faults.items()
        if isinstance(turn := rows.turns[row], str) or not turn.error
    }
    raise_problems(rows.with_faults(new).problems, rows.file)


def raise_problems(problems: list[Diagnostic], file: str) -> None:
    if len(problems) > MAX_PROBLEMS:
        message = f"stopped after {MAX_PROBLEMS} bad rows"
        problems = [*problems[:MAX_PROBLEMS], Diagnostic("too-many-errors", message, Span(file))]
    if problems:
        raise RuledslError(problems)


def _raise_unfilled(rows: Batch, column: str, role: str, options: ReadOptions) -> None:
    place = Span(rows.file)
    names = rows.fields
    if column not in names:
        raise missing_column(role, names, options, place)
    hint = f"fill it in, or name another column with --{role}-column"
    raise fault("no-data", f'the column "{column}" is empty in every row', place, hint)
