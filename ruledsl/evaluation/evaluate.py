"""Scoring rule files and learning methods on the same data, beside baselines."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.files import write_atomically
from ruledsl.core.turn import BOUNDARY
from ruledsl.corpus.datasets import Answer, as_dataset
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.evaluation.folds import FOLDS, Fold, Folds, split
from ruledsl.evaluation.mismatches import dates_without_now, find_mismatches
from ruledsl.evaluation.page_contents import gather_contents
from ruledsl.evaluation.request import (
    Task,
    choose_tasks,
    is_annotating,
    learners,
    require_report_path,
)
from ruledsl.evaluation.results import Results, System
from ruledsl.evaluation.scorer import Scorer
from ruledsl.evaluation.tables import Record, build_table
from ruledsl.induce.learn import learn
from ruledsl.induce.learned import Learned
from ruledsl.induce.task import Progress, quietly
from ruledsl.ir.sources import shipped_files
from ruledsl.pages.render import render_page
from ruledsl.runtime.rules import Rules, load

RulesLike = Rules | str | os.PathLike[str]

COLUMNS: dict[Task, Answer] = {
    "labels": "label",
    "segments": "boundary",
    "tags": "tags",
    "slots": "slots",
}

# It lists what `--method paper` weighs, and is no method as it stands.
UNTRAINED = "ogura-features"


class Evaluation(Results):
    def table(self, name: str = "scores") -> list[Record]:
        """One of `request.TABLES`, as rows that `pandas.DataFrame` takes."""
        return build_table(name, self)

    def save_html(self, path: str | Path, progress: Progress | None = None) -> None:
        """Writes one page that needs no other file. It holds the data's text."""
        require_report_path(Path(path), self.inputs)
        contents = gather_contents(self, progress or quietly)
        write_atomically(Path(path), render_page("eval", contents))


def evaluate(
    data: Any,
    rules: RulesLike | Iterable[RulesLike] = (),
    methods: str | Iterable[str] = (),
    *,
    segments: bool = False,
    tags: bool = False,
    slots: bool = False,
    shipped: bool | None = None,
    folds: int = FOLDS,
    now: date | str | None = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress | None = None,
    **learning: Any,
) -> Evaluation:
    """Score rule files on all of `data`, and learning methods over folds of it.

    `data` is a path, a Dataset, a DataFrame or an iterable of mappings. Labels are scored,
    unless `segments`, `tags` or `slots` is set. With `segments`, `shipped` adds the shipped
    segmenters: by default, if there are no `rules`. `learning` has options of `learn`.
    """
    given = [rules] if isinstance(rules, Rules | str | os.PathLike) else list(rules)
    tasks = choose_tasks(segments=segments, tags=tags, slots=slots)
    signature(learn).bind(data, **learning)  # a misspelt keyword is a TypeError, as ever
    chosen = learners([methods] if isinstance(methods, str) else methods, tasks, learning)
    shipped = segments and (not given if shipped is None else shipped)
    if not (given or chosen or shipped):
        raise fault("bad-option", "there is nothing to score: give rules or methods")
    progress = progress or quietly
    files = [_load(each, tasks) for each in dict.fromkeys(given)]
    progress("Reading the data", 0, None)
    dataset = as_dataset(data, reading, need=tuple(COLUMNS[task] for task in tasks))
    scorer = Scorer(dataset, tasks, now, reading)
    _require_answers(scorer)
    parts, description = _split(scorer, folds) if chosen else ([], None)

    systems: list[System] = []
    for done, (name, file) in enumerate(files):
        progress(f"Scoring {name}", done, len(files))
        systems += scorer.systems(name, "rules", [scorer.score(file)])
    for name, options in chosen.items():
        learner = partial(learn, **options, examples=False)
        learned = enumerate(_learn_folds(name, learner, parts, progress), 1)
        scored = [scorer.score(file, n, parts[n - 1].held_out) for n, file in learned]
        systems += scorer.systems(name, "method", scored)
    if shipped and all(turn.features is None for turn in dataset.turns):
        for name, file in _segmenters(progress):
            systems += scorer.systems(name, "shipped", [scorer.score(file)])
    systems = list(_named_apart([*systems, *scorer.baselines()]))

    warnings = [each for _, file in files for each in find_mismatches(file, dataset, tasks)]
    warnings += dates_without_now(systems) if slots and now is None else []
    read = {name for system in systems for file in system.files for name in file.rules.sources}
    read |= {place.file for place in dataset.places}
    inputs = [Path(name).absolute() for name in sorted(read)]
    gold = [None] * len(dataset) if is_annotating(tasks) else scorer.gold[tasks[0]]
    return Evaluation(
        dataset, tasks, list(gold), systems, description, warnings, inputs, scorer.run
    )


def _load(given: RulesLike, tasks: Sequence[Task]) -> tuple[str, Rules]:
    """Refuses a file that cannot do the tasks."""
    if isinstance(given, Rules):
        name, rules = next(iter(given.sources)), given
    else:
        name, rules = os.fspath(given), load(given)
    if "segments" in tasks:
        rules.segment([])
    offered = {"tags": rules.tags, "slots": rules.slots, "segments": rules.topics}
    for task in tasks:
        if task in ("tags", "slots") and not offered[task]:
            message = f"these rules have no {task.removesuffix('s')} statement to score"
            raise fault("nothing-to-score", message, Span(name))
    if "labels" in tasks and rules.annotations and not rules.names:
        options = " or ".join(f"--{task}" for task, names in offered.items() if names)
        message = "these rules give no labels"
        raise fault("nothing-to-score", message, Span(name), f"score them with {options}")
    return name, rules


def _require_answers(scorer: Scorer) -> None:
    places = scorer.dataset.places
    wanted = {"labels": "a label", "segments": "a boundary, after a dialogue's first,"}
    for task, gold in scorer.gold.items():
        if all(answer is None for answer in gold):
            message = f"no utterance has {wanted.get(task, task)} to score"
            raise fault("no-examples", message, Span(places[0].file if places else ""))


def _split(scorer: Scorer, count: int) -> Folds:
    if not is_annotating(scorer.tasks):
        return split(scorer.dataset, count, segments="segments" in scorer.tasks)
    answers = enumerate(zip(*scorer.gold.values(), strict=True))
    rows = [row for row, own in answers if any(answer is not None for answer in own)]
    return split(scorer.dataset, count, scored=rows)


def _named_apart(systems: Iterable[System]) -> Iterator[System]:
    """A file may be called what a method or a baseline is."""
    uses = Counter[str]()
    for system in systems:
        uses[name := system.name] += 1
        yield replace(system, name=f"{name} ({uses[name]})") if uses[name] > 1 else system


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
