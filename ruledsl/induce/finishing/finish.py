"""What every method's draft goes through, so that all learned files keep the same promises.

Counts and examples come from the production matcher, never from a learner's own estimates.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.induce.finishing.quoting import quote_examples
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.finishing.trimming import trim
from ruledsl.induce.learned import Score
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import Holds, Measure, Rule, RuleFile, Statement

STAGE = "Counting each rule's examples"


def finish(draft: RuleFile, task: Task, *, method: str, examples: bool) -> tuple[RuleFile, Score]:
    task.progress(STAGE, 0, None)
    definitions: list[Statement] = [each for each in draft.statements if not isinstance(each, Rule)]
    tally = Tally(task, definitions, _with_catch_all(draft.rules, task))
    if task.max_rules is not None and len(tally.kept) > task.max_rules:
        tally = Tally(task, definitions, trim(tally, task.max_rules))
    if _catch_all_is_hidden(tally):
        *earlier, last, _ = (tally.rules[index] for index in tally.kept)
        tally = Tally(task, definitions, [*earlier, replace(last, condition=ALWAYS)])

    rules = [_with_counts(tally, index) for index in tally.kept]
    if examples:
        rules = quote_examples(tally, rules)
    tree = task.file_of([*_needed(task, definitions, rules), *_named(rules)])
    score = Score(int(np.count_nonzero(tally.right)), len(tally.rows))
    heading = _heading(task, method, score, weighted=tally.weighted, examples=examples)
    return replace(tree, comments=(*heading, *draft.comments)), score


def _with_catch_all(rules: list[Rule], task: Task) -> list[Rule]:
    if any(rule.weights for rule in rules):
        return rules
    for index, rule in enumerate(rules):
        if rule.condition == ALWAYS:
            return rules[: index + 1]
    return [*rules, Rule(None, ALWAYS, task.commonest)]


def _catch_all_is_hidden(tally: Tally) -> bool:
    """Any other rule that is kept wins an example, so only the last can be shadowed."""
    if tally.weighted or len(tally.covered[-1]):
        return False
    tree = tally.task.file_of([*tally.definitions, *(tally.rules[index] for index in tally.kept)])
    file = resolve(Source("<learned>", format_file(tree), tally.task.folder))
    return any(warning.code == "shadowed" for warning in find_warnings(file))


def _with_counts(tally: Tally, index: int) -> Rule:
    rule, covered = tally.rules[index], len(tally.covered[index])
    agreeing = len(tally.agreeing(index))
    if tally.weighted:
        counts = f" matches {covered}, {agreeing} with the label that it weighs most"
    else:
        counts = f" {agreeing} right, {covered - agreeing} wrong"
    return replace(rule, comments=(*rule.comments, counts))


def _needed(task: Task, definitions: list[Statement], rules: list[Rule]) -> list[Statement]:
    """Without the classes and measures that no rule reaches."""
    if not definitions:
        return []
    file = resolve(Source("<learned>", "", task.folder), task.file_of([*definitions, *rules]))
    clauses = (node.syntax for node in ir.walk(file.rules, into_shipped=False))
    held = {clause.measure.text for clause in clauses if isinstance(clause, Holds)}
    unused = {id(each.syntax) for each in file.unused}
    return [
        each
        for each in definitions
        if (each.name.text in held if isinstance(each, Measure) else id(each) not in unused)
    ]


def _named(rules: Sequence[Rule]) -> list[Rule]:
    """A method's own names are kept. The other rules are numbered, as in the paper."""
    taken: set[str] = set()
    named = []
    for number, rule in enumerate(rules, 1):
        name = stem = rule.name or f"rule-{number}"
        suffixes = count(2)
        while name in taken:
            name = f"{stem}-{next(suffixes)}"
        taken.add(name)
        named.append(replace(rule, name=name))
    return named


def _heading(task: Task, method: str, score: Score, *, weighted: bool, examples: bool) -> list[str]:
    options = f"--method {method}" + " --segments" * task.segments + " --unigrams" * task.unigrams
    if task.max_rules is not None:
        options += f" --max-rules {task.max_rules}"
    counted = "that it matches" if weighted else "that reach it and match"
    lines = [
        f" Learned by `ruledsl induce {options}`.",
        f" Right on {score} training examples; expect less on new ones.",
        f" Above each rule are the counts of the training examples {counted}.",
    ]
    if examples:
        lines.append(" The tests quote the training data; --no-examples leaves them out.")
    return lines
