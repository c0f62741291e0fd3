"""Scoring rule files and learning methods on the same data, beside baselines."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.core.files import write_atomically
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.evaluation.folds import FOLDS, Fold, split
from ruledsl.evaluation.label_scores import LabelScores, majority_label, score_labels
from ruledsl.evaluation.mismatches import find_mismatches
from ruledsl.evaluation.page_contents import gather_contents
from ruledsl.evaluation.request import check_request, require_page_path
from ruledsl.evaluation.results import Kind, Results, System
from ruledsl.evaluation.rule_scores import ScoredFile, score_file
from ruledsl.evaluation.segment_scores import SegmentScores, score_segments
from ruledsl.evaluation.tables import Record, build_table
from ruledsl.features.tokens import encode
from ruledsl.induce.context import dialogue_numbers
from ruledsl.induce.learn import learn
from ruledsl.induce.learned import Learned
from ruledsl.induce.task import Progress, quietly
from ruledsl.ir.sources import shipped_files
from ruledsl.pages.render import render_page
from ruledsl.runtime.rules import Rules, load

RulesLike = Rules | str | os.PathLike[str]

# It lists what `--method paper` weighs, and is no method as it stands.
UNTRAINED = "ogura-features"


class Evaluation(Results):
    def table(self, name: str = "scores") -> list[Record]:
        """One of `tables.TABLES`, as rows that `pandas.DataFrame` takes."""
        return build_table(name, self)

    def save_html(self, path: str | Path, progress: Progress | None = None) -> None:
        """Writes one page that needs no other file. It holds the data's text."""
        require_page_path(Path(path), self.inputs)
        contents = gather_contents(self, progress or quietly)
        write_atomically(Path(path), render_page("eval", contents))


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
    score = partial(score_file, dataset, segments, encode(dataset.turns))
    learn_with_options = partial(
        learn, segments=segments, use=use, max_rules=max_rules, examples=False
    )

    systems: list[System] = []
    uses = Counter[str]()

    def add(name: str, kind: Kind, scored: list[ScoredFile], constant: str | None = None) -> None:
        uses[name] += 1  # a file may be called what a method is
        name = f"{name} ({uses[name]})" if uses[name] > 1 else name
        labels = {row: label for file in scored for row, label, _ in file.answers}
        predicted = [labels.get(row, truth and constant) for row, truth in enumerate(gold)]
        scores = _score(dataset, segments, gold, predicted)
        systems.append(System(name, kind, predicted, scores, scored))

    for done, (name, file) in enumerate(files):
        progress(f"Scoring {name}", done, len(files))
        add(name, "rules", [score(file)])
    for method in learners:
        ablated = unigrams and method == "paper"
        name = f"{method} --unigrams" if ablated else method
        learner = partial(learn_with_options, method=method, unigrams=ablated)
        learned = enumerate(_learn_folds(name, learner, parts, progress), 1)
        add(name, "method", [score(file, n, parts[n - 1].held_out) for n, file in learned])
    if shipped and all(turn.features is None for turn in dataset.turns):
        for name, file in _segmenters(progress):
            add(name, "shipped", [score(file)])
    if segments:
        add("every gap", "baseline", [], BOUNDARY)
        add("no gap", "baseline", [], CONTINUATION)
    else:
        add("majority", "baseline", [], majority_label(gold))

    warnings = [each for _, file in files for each in find_mismatches(file, dataset, segments)]
    read = {name for system in systems for file in system.files for name in file.rules.sources}
    read |= {os.fspath(data)} if isinstance(data, str | os.PathLike) else set()
    inputs = [Path(name).absolute() for name in sorted(read)]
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


def _learn_folds(
    name: str, learner: Callable[..., Learned], folds: list[Fold], progress: Progress
) -> Iterator[Rules]:
    def report(fold: int, stage: str, done: int, total: int | None) -> None:
        progress(f"{name}, fold {fold} of {len(folds)}: {stage}", fold - 1, len(folds))

    for number, fold in enumerate(folds, 1):
        report(number, "Learning", 0, None)
        yield learner(fold.training, progress=partial(report, number)).rules


def _segmenters(progress: Progress) -> Iterator[tuple[str, Rules]]:
    names = [name for name in shipped_files() if name != UNTRAINED]
    for done, name in enumerate(names):
        progress("Scoring the shipped segmenters", done, len(names))
        # By its path, since a file of the user's may have the same name.
        rules = load(shipped_files()[name] if Path(name).is_file() else name)
        if BOUNDARY in rules.labels:
            yield name, rules


def _score(
    dataset: Dataset, segments: bool, gold: list[str | None], predicted: list[str | None]
) -> LabelScores | SegmentScores:
    if segments:
        cuts = [label == BOUNDARY for label in predicted]
        return score_segments(dataset.boundaries, cuts, dataset.dialogues)
    return score_labels(gold, predicted, dialogue_numbers(dataset))
