"""What every method's draft goes through, so that all learned files keep the same promises.

Counts and examples come from the production matcher, never from a learner's own estimates.
"""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.induce.finishing.quoting import quote_examples
from ruledsl.induce.finishing.tally import UNSEEN, Tally
from ruledsl.induce.finishing.trimming import trim
from ruledsl.induce.learned import Score
from ruledsl.induce.naming import named
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import Holds, Measure, Rule, RuleFile, Statement

STAGE = "Counting each rule's examples"
LEARNED_BY = " Learned by `ruledsl induce"  # the first comment of a learned file starts so


def finish(draft: RuleFile, task: Task, *, method: str, examples: bool) -> tuple[RuleFile, Score]:
    task.progress(STAGE, 0, None)
    definitions: list[Statement] = [each for each in draft.statements if not isinstance(each, Rule)]
    tally = Tally(task, definitions, _with_catch_all(draft.rules, task))
    if task.max_rules is not None and len(tally.kept) > task.max_rules:
        tally = Tally(task, definitions, trim(tally, task.max_rules))
    tally = _without_shadowed(tally)

    rules = [_with_counts(tally, index) for index in tally.kept]
    if examples:
        rules = quote_examples(tally, rules)
    tree = task.file_of([*needed_definitions(task, definitions, rules), *named(rules)])
    score = Score(int(np.count_nonzero(tally.right[task.is_given])), int(task.is_given.sum()))
    heading = _heading(task, method, score, weighted=tally.weighted, examples=examples)
    return replace(tree, comments=(*heading, *draft.comments)), score


def _with_catch_all(rules: list[Rule], task: Task) -> list[Rule]:
    if any(rule.weights for rule in rules):
        return rules
    end = next((n for n, rule in enumerate(rules) if rule.condition == ALWAYS), len(rules))
    if end < len(rules) and task.fallback is None:
        return rules[: end + 1]
    return [*rules[:end], Rule(None, ALWAYS, task.default_label)]


def _without_shadowed(tally: Tally) -> Tally:
    """Only a rule that wins no example can be shadowed, which seldom leaves any to check."""
    task, rules = tally.task, [tally.rules[index] for index in tally.kept]
    if tally.weighted or all(len(tally.covered[index]) for index in tally.kept):
        return tally
    text = format_file(task.file_of([*tally.definitions, *rules]))
    file = resolve(Source("<learned>", text, task.folder))
    dead = [w.span.line for w in find_warnings(file) if w.code in ("shadowed", "never-matches")]
    lines = [rule.syntax.span.line for rule in file.rules]
    hidden = {bisect(lines, line) - 1 for line in dead}
    if not hidden:
        return tally
    *earlier, last = (rule for index, rule in enumerate(rules) if index not in hidden)
    return Tally(task, tally.definitions, [*earlier, replace(last, condition=ALWAYS)])


def _with_counts(tally: Tally, index: int) -> Rule:
    rule, is_given = tally.rules[index], tally.task.is_given
    covered, agreeing = is_given[tally.covered[index]].sum(), is_given[tally.agreeing(index)].sum()
    if tally.weighted:
        counts = f" matches {covered}, {agreeing} with the label that it weighs most"
    else:
        counts = f" {agreeing} right, {covered - agreeing} wrong"
    if guessed := len(tally.covered[index]) - covered:
        counts += f", and {guessed} with a guessed label"
    comments = (each for each in rule.comments if each != UNSEEN or not len(tally.covered[index]))
    return replace(rule, comments=(*comments, counts))


def needed_definitions(
    task: Task, definitions: Sequence[Statement], rules: Sequence[Statement]
) -> list[Statement]:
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


def _heading(task: Task, method: str, score: Score, *, weighted: bool, examples: bool) -> list[str]:
    options = f"--method {method}" + " --segments" * task.segments + " --unigrams" * task.unigrams
    if task.max_rules is not None:
        options += f" --max-rules {task.max_rules}"
    if task.fallback is not None:
        options += f" --fallback {json.dumps(task.fallback, ensure_ascii=False)}"
    counted = "that it matches" if weighted else "that reach it and match"
    lines = [
        f"{LEARNED_BY} {options}`.",
        f" Right on {score} training examples; expect less on new ones.",
        f" Above each rule are the counts of the training examples {counted}.",
    ]
    if guessed := np.count_nonzero(~task.is_given):
        lines.append(f" It also learned from {guessed:,} utterances whose labels were guessed.")
    if task.teacher is not None:
        lines.append(" It also learned from --teacher which words mean much the same.")
    if examples:
        lines.append(" The tests quote the training data; --no-examples leaves them out.")
    return lines
