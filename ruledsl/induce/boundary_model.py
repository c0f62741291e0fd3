"""Between rules and a two-way linear model: rules as its columns, and its weights as rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.ir.sources import find_source, shipped_files
from ruledsl.syntax.parser import parse
from ruledsl.syntax.tree import Measure, Rule, Statement, Use, Weight

DECIMALS = 3  # of a weight in the file; fewer read better, and move more close decisions


def shipped_features(name: str) -> tuple[list[Statement], list[Rule]]:
    """What a shipped weighted file's rules depend on, and those rules, bare and without bias."""
    source = find_source(shipped_files()[name])
    tree = parse(source.text, source.name)
    definitions: list[Statement] = [
        each for each in tree.statements if isinstance(each, Use | Measure)
    ]
    rules = [Rule(rule.name, rule.condition) for rule in tree.rules if rule.condition != ALWAYS]
    return definitions, rules


def matches(task: Task, definitions: Sequence[Statement], rules: Sequence[Rule]) -> csr_array:
    """Which rules match each row that has a target."""
    weighted = weigh(rules, np.ones(len(rules)), 0)
    return Tally(task, definitions, weighted).hits[:, 1:].astype(np.float32)


def is_boundary(task: Task) -> NDArray[np.bool_]:
    return np.array([answer == BOUNDARY for answer in task.answers.values()])


def weigh(rules: Iterable[Rule], weights: Iterable[float], bias: float) -> list[Rule]:
    """The bias, then the rules. Each number is log-odds for a boundary."""
    bias = round(float(bias), DECIMALS)
    # The label written first wins a tie, and a boundary needs more than even odds.
    both = (Weight(CONTINUATION, max(0.0, -bias)), Weight(BOUNDARY, max(0.0, bias)))
    weighted = [Rule("bias", ALWAYS, weights=both)]
    for rule, weight in zip(rules, weights, strict=True):
        label = BOUNDARY if weight > 0 else CONTINUATION
        size = round(abs(float(weight)), DECIMALS)
        weighted.append(replace(rule, weights=(Weight(label, size),)))
    return weighted
