"""From labelled utterances to a rule file, by any method."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from ruledsl.core.diagnostics import Span, UtteranceError, fault
from ruledsl.corpus.datasets import as_dataset, placed_in_data
from ruledsl.induce.feature_sets import find_origins, require_usable_from, use_from
from ruledsl.induce.finishing.finish import finish
from ruledsl.induce.learned import Learned
from ruledsl.induce.methods import Method, choose_method
from ruledsl.induce.task import ALWAYS, Progress, Task, quietly
from ruledsl.syntax.tree import Rule, RuleFile


def learn(
    data: Any,
    *,
    method: str | None = None,
    segments: bool = False,
    use: str | Path | None = None,
    max_rules: int | None = None,
    unigrams: bool = False,
    examples: bool = True,
    output: str | Path | None = None,
    progress: Progress | None = None,
) -> Learned:
    """Learn rules from a path, a Dataset, a DataFrame or an iterable of mappings.

    `use` is a shipped feature set's name or a rule file's path. `output` is where the result
    is meant to be saved, which decides what a name means. Nothing is written there yet.
    """
    chosen = choose_method(method, segments=segments, max_rules=max_rules, unigrams=unigrams)
    dataset = as_dataset(data, need="boundary" if segments else "label")
    path = Path(output or "learned.rules").absolute()
    has_text = all(turn.features is None for turn in dataset.turns)
    origins = find_origins(use, path, words=chosen.reads_words and has_text)
    if output:
        require_usable_from(path, origins)
    uses = tuple(use_from(path.parent, origin) for origin in origins)
    folder = path.parent if any(isinstance(origin, Path) for origin in origins) else None
    task = Task(dataset, segments, uses, folder, max_rules, unigrams, progress or quietly)
    _require_answers(task)
    _require_known_features(task)
    tree, score = finish(_draft(task, chosen), task, method=chosen.name, examples=examples)
    return Learned(tree, score, folder, origins)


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


def _draft(task: Task, method: Method) -> RuleFile:
    if len(task.labels) == 1:
        return RuleFile((Rule(None, ALWAYS, task.labels[0]),))
    draft: RuleFile = import_module(f"ruledsl.induce.methods.{method.module}").induce(task)
    return draft
