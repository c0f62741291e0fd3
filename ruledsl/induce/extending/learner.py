"""The steps of `--extend`: propose additions, keep the user's tests passing, count and quote."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.core.diagnostics import Span, counted, fault
from ruledsl.induce.annotations.finishing import Answers, most_useful, with_tests
from ruledsl.induce.annotations.learner import draft_annotations
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.extending.afresh import without_learned_classes
from ruledsl.induce.extending.extended import Extended, require_same_files
from ruledsl.induce.extending.first_match import FirstMatch
from ruledsl.induce.extending.original import FOR_NEW_TEXT, Addition, Original
from ruledsl.induce.extending.safeguards import Safeguards
from ruledsl.induce.extending.trials import ENOUGH_EXAMPLES, quality
from ruledsl.induce.extending.weighted import Weighted
from ruledsl.induce.finishing.finish import needed_definitions
from ruledsl.induce.finishing.quoting import quote_examples
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.learned import Score, too_few_examples
from ruledsl.induce.methods import Method, choose_method
from ruledsl.induce.naming import favoured_label
from ruledsl.induce.task import Task
from ruledsl.ir.resolver import resolve
from ruledsl.syntax.tree import Annotation, Rule, RuleFile, Statement

_Counted = TypeVar("_Counted", Rule, Annotation)
_Outcome = tuple[list[Addition], Score, Score]  # with the scores before and after


def extend_file(
    task: Task,
    rules: str | Path,
    draft: Callable[[Task, Method], RuleFile],
    *,
    method: str | None,
    kinds: list[str],
    examples: bool,
    output: str | Path | None,
) -> Extended:
    """`kinds` has "tag" or "slot" to add those statements, and nothing to add rules."""
    original = Original(rules)
    if output:
        require_same_files(original.source, Path(output))
    task = original.task(task)
    has_model = False
    if kinds:
        additions, before, after = _add_annotations(task, original, kinds, examples=examples)
    else:
        task, chosen = _with_own_fallback(task, original), _method(task, original, method)
        strategy = (Weighted if original.compiled.weighted else FirstMatch)(task, original)
        proposed = strategy.propose(without_learned_classes(lambda t: draft(t, chosen), original))
        has_model = any(FOR_NEW_TEXT in each.comments for _, each in proposed)
        additions, before, after = _add_rules(task, original, strategy, proposed, examples=examples)
    source = original.source._replace(text=original.text_with(additions))
    added = tuple(each.name for each in additions if each.name)
    notes = [f"{source.name} was right on {before}, and gets {counted(len(added), 'addition')}."]
    if not (kinds or before.right == before.examples or has_model):
        notes.append("No new model is added, since the examples do not show that it would help.")
    file = resolve(source._replace(name=str(output or source.name)))
    advice = []
    if added:
        advice = [each for kind in kinds or ["label"] for each in too_few_examples(task, kind)]
        advice += [each for each in find_warnings(file) if each.code == "shadowed"]
    return Extended(
        file.linked.tree,
        after,
        original.folder,
        (),
        tuple(advice),
        tuple(notes),
        source=source,
        before=before,
        added=added,
    )


def _with_own_fallback(task: Task, original: Original) -> Task:
    """A catch-all whose label the data lacks is for text that is out of scope. Rules from a few
    examples are broad, and would take much of that text unless they were learned to reject it."""
    label, is_small = original.default_label, len(task.rows) < ENOUGH_EXAMPLES
    is_list = not (task.segments or original.compiled.weighted)
    if is_list and is_small and task.fallback is None and label not in (None, *task.labels):
        return task.derive(fallback=label)
    return task


def _method(task: Task, original: Original, name: str | None) -> Method:
    is_weighted = original.compiled.weighted
    fitting = "maxent" if is_weighted else "list"
    name = name or fitting
    if is_weighted != (name == "maxent" or (name == "paper" and task.segments)):
        kind = "weighted" if is_weighted else "first-match"
        message = f"--method {name} cannot extend a {kind} file"
        raise fault("bad-option", message, Span(original.source.name), f"use --method {fitting}")
    return choose_method(name, segments=task.segments)


def _add_rules(
    task: Task,
    original: Original,
    strategy: FirstMatch | Weighted,
    proposed: list[Addition],
    *,
    examples: bool,
) -> _Outcome:
    task.progress("Counting what each addition fixes", 0, None)
    names = Names(original.compiled.statement_names)
    additions = [
        Addition(
            place,
            replace(s, name=names.new(f"added-{favoured_label(s)}")) if isinstance(s, Rule) else s,
        )
        for place, s in proposed
    ]
    safeguards = Safeguards(original)
    # Leaving one out may expose a test to another, and an exception may leave one useless.
    while True:
        additions = safeguards.keeping_tests(additions)
        tally, changes = strategy.account([*additions, *safeguards.definitions])
        useful = {None, *(tally.rules[number].name for number in changes)}
        kept = [each for each in additions if each.name in useful]
        if kept and kept == additions and not tally.weighted:
            kept = safeguards.unshadowed(kept)
        if kept == additions:
            break
        additions = kept
    before = strategy.tally([])
    is_asked_for = task.fallback not in (None, original.default_label)
    if _quality(tally) <= _quality(before) and not is_asked_for:
        return [], _score(before), _score(before)

    tally.kept = sorted(changes)
    rules = [
        _with_counts(tally.rules[number], strategy.HEADING, *map(len, changes[number]))
        for number in tally.kept
    ]
    if examples:
        for number, (fixed, _) in changes.items():
            tally.covered[number] = fixed  # so that the test is an example that it fixes
        rules = quote_examples(tally, rules)
    places = [place for place, each in additions if isinstance(each, Rule)]
    others: list[Statement] = [
        s for _, s in additions + safeguards.definitions if not isinstance(s, Rule)
    ]
    definitions = needed_definitions(task, others, rules)
    return (
        [*map(Addition, places, rules), *original.at_end(definitions)],
        _score(before),
        _score(tally),
    )


def _with_counts(each: _Counted, heading: str, fixed: int, broken: int) -> _Counted:
    """One that fixes nothing keeps the comment that says why it is there."""
    reason: tuple[str, ...] = () if fixed else each.comments
    return replace(each, comments=(f" {heading} fixes {fixed}, breaks {broken}", *reason))


def _score(tally: Tally) -> Score:
    return Score(int(tally.right.sum()), len(tally.rows))


def _quality(tally: Tally) -> float:
    task, labels = tally.task, np.array(tally.labels, object)
    given = tally.compiled.decide(task.dataset.turns, task.starts, task.tokens).label[task.rows]
    return quality(task, labels[given], labels[tally.gold])


def _add_annotations(
    task: Task, original: Original, kinds: list[str], *, examples: bool
) -> _Outcome:
    draft = draft_annotations(task, kinds, original.compiled)
    task.progress("Counting what each addition fixes", 0, None)
    before = Answers(task, original.compiled, kinds)
    known = frozenset(before.found)
    safeguards = Safeguards(original)
    while True:
        additions = safeguards.keeping_tests(original.at_end(draft.whole))
        statements = [each for _, each in additions if isinstance(each, Annotation)]
        rules = original.analysed([*additions, *safeguards.definitions]).program
        after = Answers(task, rules, kinds)
        useful = most_useful(statements, after, task.max_rules, known)
        if useful == draft.statements:
            break
        draft = draft._replace(statements=useful)
    statements = [
        _with_counts(each, FirstMatch.HEADING, *after.counts(each.name or "", known))
        for each in useful
    ]
    if examples:
        statements = with_tests(task, rules, statements, after)
    definitions = [*draft.definitions, *(each for _, each in safeguards.definitions)]
    draft = draft._replace(definitions=definitions).trimmed(task, statements)
    return original.at_end(draft.whole), before.score, after.score
