"""From labelled utterances to a rule file, by any method."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE, Diagnostic, Span, UtteranceError, fault
from ruledsl.corpus.datasets import as_dataset, placed_in_data
from ruledsl.features.tokens import refuse_unreadable
from ruledsl.induce.annotations import learn_annotations
from ruledsl.induce.embedding import require_model
from ruledsl.induce.feature_sets import find_origins, require_usable_from, use_from
from ruledsl.induce.finishing.finish import finish
from ruledsl.induce.learned import Learned, too_few_examples
from ruledsl.induce.methods import (
    Method,
    check_annotation_options,
    check_label_options,
    choose_method,
    needed_answers,
)
from ruledsl.induce.methods.one_label import one_label
from ruledsl.induce.task import Progress, Task, quietly
from ruledsl.syntax.tree import RuleFile


def learn(
    data: Any,
    *,
    method: str | None = None,
    segments: bool = False,
    tags: bool = False,
    slots: bool = False,
    extend: str | Path | None = None,
    use: str | Path | None = None,
    max_rules: int | None = None,
    unigrams: bool = False,
    fallback: str | None = None,
    unlabelled: Any = None,
    teacher: str | Path | None = None,
    examples: bool = True,
    output: str | Path | None = None,
    progress: Progress | None = None,
) -> Learned:
    """Learn rules from a path, a Dataset, a DataFrame or an iterable of mappings.

    `use` is a shipped feature set's name or a rule file's path. `output` is where the result
    is meant to be saved, which decides what a name means. Nothing is written there yet.
    `fallback` is the label for text that is like no example. `unlabelled` is a log, in any form
    that `data` may have. `teacher` is a sentence-transformers model's name or folder.
    `tags` and `slots` learn those statements, not labels. `extend` is a rule file to add to.
    """
    chosen = choose_method(method, segments=segments, max_rules=max_rules, unigrams=unigrams)
    check_label_options(
        segments=segments, fallback=fallback, unlabelled=unlabelled, teacher=teacher
    )
    given = {"use": use, "fallback": fallback, "unlabelled": unlabelled, "teacher": teacher}
    check_annotation_options(
        method, segments=segments, tags=tags, slots=slots, extend=extend, **given
    )
    if teacher is not None:
        require_model(teacher)
    dataset = as_dataset(data, need=needed_answers(segments=segments, tags=tags, slots=slots))
    path = Path(output or "learned.rules").absolute()
    has_text = all(turn.features is None for turn in dataset.turns)
    origins = find_origins(use, path, words=chosen.reads_words and has_text)
    if output and extend is None:
        require_usable_from(path, origins)
    uses = tuple(use_from(path.parent, origin) for origin in origins)
    folder = path.parent if any(isinstance(origin, Path) for origin in origins) else None
    task = Task(dataset, segments, uses, folder, max_rules, unigrams, progress or quietly, fallback)
    kinds = ["tag"] * tags + ["slot"] * slots
    if not kinds:
        _require_answers(task)
    log = _read_log(unlabelled)

    def with_log(task: Task) -> Task:
        if log is None and teacher is None:
            return task
        from ruledsl.induce.guessing.extension import with_guesses  # scikit-learn is slow to import

        return with_guesses(task, log, teacher)

    if extend is not None:
        from ruledsl.induce.extending import extend_file

        def draft(task: Task, method: Method) -> RuleFile:
            return _draft(with_log(task), method)

        return extend_file(
            task, extend, draft, method=method, kinds=kinds, examples=examples, output=output
        )
    _require_known_features(task)
    if kinds:
        tree, score = learn_annotations(task, kinds, examples=examples)
        advice = tuple(each for kind in kinds for each in too_few_examples(task, kind))
        return Learned(tree, score, folder, origins, advice)
    advice = tuple(too_few_examples(task))
    if teacher is not None and log is None:
        advice += tuple(_unused_teacher(task, chosen))
    task = with_log(task)
    drafted = _draft(task, chosen)
    tree, score = finish(drafted, task, method=chosen.name, examples=examples)
    return Learned(tree, score, folder, origins, advice, tuple(map(str.strip, drafted.comments)))


def _read_log(data: Any) -> Dataset | None:
    """Texts may stand for rows, since a log needs no other column."""
    if data is None:
        return None
    if (
        isinstance(data, Iterable)
        and not isinstance(data, str | Mapping)
        and not hasattr(data, "columns")
    ):
        data = [{"text": row} if isinstance(row, str) else row for row in data]
    log = as_dataset(data)
    try:
        refuse_unreadable(log.turns)
    except UtteranceError as error:
        raise placed_in_data(error, log) from None
    return log


def _require_answers(task: Task) -> None:
    if task.answers:
        return
    place = Span(task.dataset.places[0].file if task.dataset.places else "")
    if task.segments:
        message = "no utterance after a dialogue's first says whether it is a boundary"
        raise fault("no-examples", message, place)
    raise fault("no-examples", "no row has a label to learn from", place)


def _require_known_features(task: Task) -> None:
    """Checked first, so that a misspelt feature is reported at its row of the data."""
    dataset = task.dataset
    rows = [row for row, turn in enumerate(dataset.turns) if turn.features is not None]
    if not rows:
        return
    try:
        task.feature_set.decide([dataset.turns[row] for row in rows])
    except UtteranceError as error:
        raise placed_in_data(error.moved(rows), dataset) from None


def _unused_teacher(task: Task, method: Method) -> Iterator[Diagnostic]:
    if not method.reads_words or task.feature_set.feature_names:
        message = "with no log, a teacher helps only --method list or maxent, over words"
        yield Diagnostic("unused-teacher", message, NOWHERE, "give --unlabelled too", "warning")


def _draft(task: Task, method: Method) -> RuleFile:
    if len(task.labels) == 1:
        return one_label(task)
    draft: RuleFile = import_module(f"ruledsl.induce.methods.{method.module}").induce(task)
    return draft
