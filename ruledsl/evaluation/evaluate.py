"""Scoring rule files and learning methods on the same data, beside baselines."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.evaluation.folds import FOLDS, Fold, split
from ruledsl.evaluation.label_scores import LabelScores, majority_label, score_labels
from ruledsl.evaluation.mismatches import find_mismatches
from ruledsl.evaluation.outcome import Evaluation
from ruledsl.evaluation.request import check_request, input_files
from ruledsl.evaluation.segment_scores import SegmentScores, score_segments
from ruledsl.evaluation.system import Kind, System
from ruledsl.evaluation.trial import Bench, Trial
from ruledsl.features.tokens import encode
from ruledsl.induce.context import dialogue_numbers
from ruledsl.induce.learn import learn
from ruledsl.induce.learned import Learned
from ruledsl.induce.task import Progress, quietly
from ruledsl.ir.sources import shipped_files
from ruledsl.runtime.rules import Rules, load

RulesLike = Rules | str | os.PathLike[str]

# It lists what `--method paper` weighs, and is no method as it stands.
UNTRAINED = "ogura-features"


def evaluate(
    data: Any,
    rules: RulesLike | Iterable[RulesLike] = (),
    methods: str | Iterable[str] = (),
    *,
    segments: bool = False,
    shipped: bool | None = None,
    folds: int = FOLDS,
    use: str | Path | None = None,
    max_rules: int | None = None,
    unigrams: bool = False,
    reading: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress | None = None,
) -> Evaluation:
    """Score rule files on all of `data`, and learning methods over folds of it.

    `data` is a path, a Dataset, a DataFrame or an iterable of mappings. With `segments`,
    `shipped` adds the shipped segmenters: by default, if there are no `rules`. `use`,
    `max_rules` and `unigrams` are those of `learn`.
    """
    given = [rules] if isinstance(rules, Rules | str | os.PathLike) else list(rules)
    learners = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    check_request(learners, segments=segments, use=use, max_rules=max_rules, unigrams=unigrams)
    shipped = segments and (not given if shipped is None else shipped)
    if not (given or learners or shipped):
        raise fault("bad-option", "there is nothing to score: give rules or methods")
    progress = progress or quietly
    files = [_load(each, segments) for each in dict.fromkeys(given)]
    progress("Reading the data", 0, None)
    dataset = _read(data, reading, segments)
    gold = dataset.targets(segments)
    _require_answers(dataset, gold, segments)
    parts, description = split(dataset, folds, segments=segments) if learners else ([], None)
    bench = Bench(dataset, segments, encode(dataset.turns))
    learn_with_options = partial(
        learn, segments=segments, use=use, max_rules=max_rules, examples=False
    )

    entries: list[tuple[str, Kind, list[Trial]]] = []
    for done, (name, file) in enumerate(files):
        progress(f"Scoring {name}", done, len(files))
        entries.append((name, "rules", [bench.run(file)]))
    for method in learners:
        ablated = unigrams and method == "paper"
        name = f"{method} --unigrams" if ablated else method
        learner = partial(learn_with_options, method=method, unigrams=ablated)
        entries.append((name, "method", _cross_validate(name, learner, parts, bench, progress)))
    if shipped and all(turn.features is None for turn in dataset.turns):
        entries += [(name, "shipped", [bench.run(file)]) for name, file in _segmenters(progress)]

    answers = [(name, kind, _gather(trials, len(gold)), trials) for name, kind, trials in entries]
    answers += [(name, "baseline", each, []) for name, each in _baselines(bench, gold).items()]
    names = _distinct([name for name, *_ in answers])
    systems = [
        System(name, kind, predicted, _score(bench, gold, predicted), trials)
        for name, (_, kind, predicted, trials) in zip(names, answers, strict=True)
    ]
    warnings = [each for _, file in files for each in find_mismatches(file, dataset, segments)]
    inputs = input_files(data, [trial.rules for _, _, trials in entries for trial in trials])
    return Evaluation(dataset, segments, gold, systems, description, warnings, inputs)


def _load(given: RulesLike, segments: bool) -> tuple[str, Rules]:
    if isinstance(given, Rules):
        name, rules = next(iter(given.sources)), given
    else:
        name, rules = os.fspath(given), load(given)
    if segments:
        rules.segment([])  # refuses a file that cannot segment
    return name, rules


def _read(data: Any, reading: ReadOptions, segments: bool) -> Dataset:
    try:
        return as_dataset(data, reading, need="boundary" if segments else "label")
    except RuledslError as error:
        problem = error.diagnostics[0]
        if segments or problem.code != "missing-column" or "--label" not in (problem.hint or ""):
            raise
        hint = f"{problem.hint}, or score boundaries with --segments"
        raise RuledslError([problem._replace(hint=hint)]) from None


def _require_answers(dataset: Dataset, gold: list[str | None], segments: bool) -> None:
    if all(answer is None for answer in gold):
        wanted = "boundary, after a dialogue's first," if segments else "label"
        place = Span(dataset.places[0].file if dataset.places else "")
        raise fault("no-examples", f"no utterance has a {wanted} to score", place)


def _cross_validate(
    name: str, learner: Callable[..., Learned], folds: list[Fold], bench: Bench, progress: Progress
) -> list[Trial]:
    def report(fold: int, stage: str, done: int, total: int | None) -> None:
        progress(f"{name}, fold {fold} of {len(folds)}: {stage}", fold - 1, len(folds))

    trials = []
    for number, fold in enumerate(folds, 1):
        report(number, "Learning", 0, None)
        learned = learner(fold.training, progress=partial(report, number))
        trials.append(bench.run(learned.rules, number, fold.held_out))
    return trials


def _segmenters(progress: Progress) -> Iterator[tuple[str, Rules]]:
    names = [name for name in shipped_files() if name != UNTRAINED]
    for done, name in enumerate(names):
        progress("Scoring the shipped segmenters", done, len(names))
        # By its path, since a file of the user's may have the same name.
        rules = load(shipped_files()[name] if Path(name).is_file() else name)
        if BOUNDARY in rules.labels:
            yield name, rules


def _gather(trials: list[Trial], size: int) -> list[str | None]:
    predicted: list[str | None] = [None] * size
    for trial in trials:
        for row, label in zip(trial.rows, trial.predicted, strict=True):
            predicted[row] = label
    return predicted


def _baselines(bench: Bench, gold: list[str | None]) -> dict[str, list[str | None]]:
    answers = {"every gap": BOUNDARY, "no gap": CONTINUATION}
    if not bench.segments:
        answers = {"majority": majority_label(gold)}
    return {name: [truth and answer for truth in gold] for name, answer in answers.items()}


def _score(
    bench: Bench, gold: list[str | None], predicted: list[str | None]
) -> LabelScores | SegmentScores:
    dataset = bench.dataset
    if bench.segments:
        cuts = [label == BOUNDARY for label in predicted]
        return score_segments(dataset.boundaries, cuts, dataset.dialogues)
    return score_labels(gold, predicted, dialogue_numbers(dataset))


def _distinct(names: list[str]) -> list[str]:
    """Numbers a name that comes again, as when a file is called what a method is."""
    earlier = [names[:place].count(name) for place, name in enumerate(names)]
    return [f"{name} ({n + 1})" if n else name for name, n in zip(names, earlier, strict=True)]
