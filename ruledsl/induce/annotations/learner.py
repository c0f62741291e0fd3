"""The steps of `--tags` and `--slots`: a draft, then its counts and tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ruledsl.core.diagnostics import Span, counted, fault
from ruledsl.induce.annotations.finishing import Answers, most_useful, with_tests
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.annotations.slots import learn_slots
from ruledsl.induce.annotations.stretches import MarkedText
from ruledsl.induce.annotations.tags import learn_tags
from ruledsl.induce.finishing.finish import LEARNED_BY, needed_definitions
from ruledsl.induce.learned import Score
from ruledsl.induce.task import Task
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Annotation, RuleFile, Statement, Use

VALUES = Use("values")


class Draft(NamedTuple):
    """Named statements, and the `use` and the classes that they may need."""

    uses: list[Use]
    definitions: Sequence[Statement]
    statements: list[Annotation]

    def trimmed(self, task: Task, statements: list[Annotation]) -> Draft:
        """These statements, with no more than they need."""
        definitions = needed_definitions(task, self.definitions, [*self.uses, *statements])
        source = Source("<learned>", "", task.folder)
        is_whole = not resolve(source, task.file_of([*definitions, *statements])).errors
        return Draft([] if is_whole else self.uses, definitions, statements)

    @property
    def whole(self) -> list[Statement]:
        return [*self.uses, *self.definitions, *self.statements]


def learn_annotations(task: Task, kinds: list[str], *, examples: bool) -> tuple[RuleFile, Score]:
    """`kinds` has "tag", "slot" or both."""
    draft = draft_annotations(task, kinds)
    task.progress("Counting each statement's examples", 0, None)
    answers = Answers(task, task.compile(draft.whole), kinds)
    draft = draft.trimmed(task, most_useful(draft.statements, answers, task.max_rules))
    if not draft.statements:
        message = f"no word or pattern predicts any {' or '.join(kinds)} of this data"
        hint = "give more examples, among them some that have none"
        raise fault("no-examples", message, Span(task.dataset.places[0].file), hint)
    rules = task.compile(draft.whole)
    answers = Answers(task, rules, kinds)
    statements = [
        replace(each, comments=(" {} right, {} wrong".format(*answers.counts(each.name or "")),))
        for each in draft.statements
    ]
    if examples:
        statements = with_tests(task, rules, statements, answers)

    options = " ".join(f"--{kind}s" for kind in kinds)
    if task.max_rules is not None:
        options += f" --max-rules {task.max_rules}"
    heading = [
        f"{LEARNED_BY} {options}`.",
        f" Wholly right on {answers.score} training examples; expect less on new ones.",
        " Above each statement are the counts of its answers on the training examples.",
        *[" The tests quote the training data; --no-examples leaves them out."] * examples,
    ]
    if lacking := sum(answer.has_wrong_value for answer in answers.found):
        heading += [
            f" The value that the data gives is missed in {counted(lacking, 'slot')}, which"
            " `ruledsl eval --slots` shows.",
            " Words that look like names are never listed: add those yourself, with `as`.",
        ]
    file = task.file_of(draft._replace(statements=statements).whole)
    return replace(file, comments=tuple(heading)), answers.score


def draft_annotations(task: Task, kinds: list[str], existing: Rules | None = None) -> Draft:
    """With `existing`, only what is to be added below its statements."""
    _require_answers(task, kinds)
    draft = Draft([], [], [])
    if "slot" in kinds:
        draft.uses.extend([] if task.linked.uses_values else [VALUES])
        with_values = task.derive(uses=(*task.uses, *draft.uses))
        text = MarkedText(with_values)
        text.hide_private_slots()
        definitions, statements = learn_slots(text, Names(with_values.linked.definitions), existing)
        draft = Draft(draft.uses, definitions, statements)
    found = [*(learn_tags(task, existing) if "tag" in kinds else ()), *draft.statements]
    names = Names(existing.statement_names if existing else ())
    return draft._replace(statements=[replace(each, name=names.new(each.label)) for each in found])


def _require_answers(task: Task, kinds: list[str]) -> None:
    dataset = task.dataset
    place = Span(dataset.places[0].file if dataset.places else "")
    for kind in kinds:
        if not any(dataset.tags if kind == "tag" else dataset.slots):
            raise fault("no-examples", f"no row has a {kind} to learn from", place)
    if "slot" in kinds and task.feature_set.feature_names:
        message = "slots are learned over words, not over the paper's features"
        raise fault(
            "bad-option", message, place, "give text, and rules that begin with (use words)"
        )
