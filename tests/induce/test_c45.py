from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ruledsl.corpus.datasets import read_dataset
from ruledsl.induce.learn import learn
from ruledsl.induce.methods.c45 import learner as c45
from ruledsl.induce.methods.c45.tree import TreeLearner, estimated_errors
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Condition, Rule, Use

COLUMNS = 6


# A plain C4.5. A case is (columns, label); a tree is None or (column, present, absent).
def entropy(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


def divide(cases, column):
    return [c for c in cases if column in c[0]], [c for c in cases if column not in c[0]]


def mistakes(cases):
    return len(cases) - max(Counter(label for _, label in cases).values())


def over_leaves(tree, cases, cost):
    if tree is None:
        return cost(cases)
    parts = zip(tree[1:], divide(cases, tree[0]), strict=True)
    return sum(over_leaves(branch, part, cost) for branch, part in parts)


def plain_grow(cases):
    tests = {}
    for column in range(COLUMNS):
        parts = divide(cases, column)
        if min(map(len, parts)) >= 2:
            after = sum(len(part) * entropy([c[1] for c in part]) for part in parts) / len(cases)
            gain = entropy([c[1] for c in cases]) - after
            tests[column] = gain, gain / entropy([column in c[0] for c in cases])
    if not tests or not mistakes(cases):
        return None
    average = sum(gain for gain, _ in tests.values()) / len(tests)
    good = [column for column in tests if tests[column][0] >= average - 1e-3]
    best = max(good, key=lambda column: round(tests[column][1], 9))
    tree = (best, *map(plain_grow, divide(cases, best)))
    return tree if over_leaves(tree, cases, mistakes) < mistakes(cases) else None


def plain_prune(tree, cases, raised):
    def estimate(tree):
        return over_leaves(tree, cases, lambda part: estimated_errors(len(part), mistakes(part)))

    if tree is None:
        return None
    present, absent = divide(cases, tree[0])
    tree = (tree[0], plain_prune(tree[1], present, raised), plain_prune(tree[2], absent, raised))
    larger = tree[1] if len(present) >= len(absent) else tree[2]
    if estimate(None) <= min(estimate(larger), estimate(tree)) + 0.1:
        return None
    if estimate(larger) <= estimate(tree) + 0.1:
        raised.append(larger)
        return plain_prune(larger, cases, raised)
    return tree


def shape(tree):
    return (tree.column, *map(shape, tree.branches)) if tree.branches else None


def compare(cases):
    """Returns how many subtrees were raised."""
    matrix = csr_array([[column in has for column in range(COLUMNS)] for has, _ in cases])
    learner = TreeLearner(matrix, np.array([label for _, label in cases]))
    grown, expected, raised = learner.grow(), plain_grow(cases), []
    assert shape(grown) == expected
    assert shape(learner.prune(grown)) == plain_prune(expected, cases, raised)
    return len(raised)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sets(st.integers(0, COLUMNS - 1)), st.integers(0, 2)), min_size=1))
def test_equals_a_plain_c45_on_small_data(cases):
    compare(cases)


def test_equals_a_plain_c45_where_subtrees_are_raised():
    random = np.random.default_rng(0)
    raised = 0
    for _ in range(40):
        present = random.random((120, COLUMNS)) < random.uniform(0.1, 0.6, COLUMNS)
        labels = (present[:, :3].sum(axis=1) + (random.random(120) < 0.4)) % 3
        raised += compare(
            [(set(np.flatnonzero(p)), y) for p, y in zip(present, labels, strict=True)]
        )
    assert raised > 10


@pytest.mark.parametrize(
    ("cases", "errors", "rate"), [(6, 0, 0.206), (9, 0, 0.143), (1, 0, 0.750), (16, 1, 0.157)]
)
def test_error_estimates_at_25_percent_confidence(cases, errors, rate):
    assert estimated_errors(cases, errors) / cases == pytest.approx(rate, abs=5e-4)


@pytest.mark.parametrize("use", ["paper", "words"])
def test_the_rule_file_answers_as_the_tree_does_on_seen_and_unseen_text(helpdesk, use):
    dataset = read_dataset(helpdesk)
    task = Task(dataset.select([range(350)]), uses=(Use(use),))
    patterns, matrix = c45.attributes(task)
    labels = sorted(set(task.targets))
    learner = TreeLearner(matrix, np.array([labels.index(label) for label in task.targets]))
    tree = learner.prune(learner.grow())

    probes = task.compile(Rule(None, Condition((pattern,)), "x") for pattern in patterns)
    hits = probes.decide(dataset.turns).hits
    expected = []
    for present in np.split(hits.values, hits.offsets[1:-1]):
        node = tree
        while node.branches:
            node = node.branches[node.column not in present]
        expected.append(labels[node.counts.argmax()])

    rules = learn(task.dataset, method="c45", use=use).rules
    assert [result.label for result in rules.classify_many(dataset.turns)] == expected
    assert len(set(expected)) > 8
