"""A compiled rule file: tables for the kernels, and plain data for explanations.

A *symbol* is anything that can cover a stretch of positions: a feature, a literal, a class,
or the first items of a pattern. A *fact* is something true or false of a whole utterance.
A *conjunction* requires facts of an utterance and its neighbours; each rule is one.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ruledsl.compiler.literals import LiteralTable
from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span
from ruledsl.core.dialogue import SCOPES
from ruledsl.jit import inlined

# Columns of `symbols`. Ranges point into `lists`. Symbol 0 stands for none.
# Of a symbol's parents, the guards that look beyond one position come first, then the LOCAL rest.
# USES lists the sequences that a symbol triggers or, on the way to features, its actions.
FLAGS, PARENTS, LOCAL, USES, USES_END, FOLLOWERS, BIT, OTHER = range(8)

KEPT = 1 << 0  # its spans are needed after the chart is done
CHARTED = 1 << 1  # something that looks beyond one position needs its spans
TIGHT = 1 << 2  # no comma or sentence break is skipped after it
GUARD = 1 << 3  # it holds where its child does, if OTHER does too
GUARD_AHEAD = 1 << 4  # OTHER is looked for after the child, not over it
GUARD_NEGATED = 1 << 5
LITERAL = 1 << 6  # this prefix of a literal's text is a whole literal
LONGER = 1 << 7  # some literal's text goes on from this one
GUARD_BEHIND = 1 << 8  # OTHER must end where the child starts
LOOKED_BEHIND_FOR = 1 << 9  # it is the OTHER of such a guard

ALWAYS_BIT = 1 << 30  # no symbol has this BIT

NUMBER = 1  # the symbol of 数

# Columns of `edges`, a hash table. RIGHT is a symbol, or ~character within a literal.
LEFT, RIGHT, JOINED = range(3)

# Columns of `sequences` (ordered patterns; the row is its fact) and `actions` (by priority).
FIRST, LAST, WITHIN = range(3)
PREVIOUS, RESULT, RESULT_END, IS_FORM = range(4)
START_FEATURE, END_FEATURE, SOME_FORM = 0, 1, -1

# Columns of `conjunctions` (after FIRST and LAST, which point into `requirements`).
LEVEL, GIVES = 2, 3

# Columns of `requirements`. A scope is one of the dialogue's, or a test of who speaks.
SCOPE, FACT, REACH, WANTED = range(4)
IS_SPEAKER, NEW_SPEAKER = len(SCOPES), len(SCOPES) + 1

# Columns of `Parts.nodes` (after FIRST and LAST, which point into `children`), and their kinds.
# NAME indexes `part_names`, or is ~index into `constants` for an `as`.
KIND, NAME = 2, 3
UNNAMED = -(2**31)
FIRST_FIT = 0  # the first child that covers the stretch took part in it
EVERY = 1  # all children did
PAIR = 2  # its two children lie side by side
REPETITION = 3  # its first child, and then perhaps the node itself again

# Columns of `Slots.rows`.
SLOT_STATEMENT, SLOT_FACT, SLOT_NODE = range(3)

REPEATS = "repeats"  # the method of the measure that a `repeats` clause becomes
WEIGHT_UNIT = 1e-9  # weights are whole numbers of these, so that sums tie exactly


@inlined
def edge_slot(left: int, right: int, size: int) -> int:
    return (left * 0x9E3779B1 + right * 0x85EBCA6B >> 16) & (size - 1)


class Patterns(NamedTuple):
    symbols: Array
    edges: Array
    lists: Array
    sequences: Array
    actions: Array
    rights: Array  # by symbol: where `lists` has those that it pairs with on its right


class Logic(NamedTuple):
    conjunctions: Array
    requirements: Array
    trigger_offsets: Array  # by scope * facts + fact; the last row is always tried
    triggered: Array
    speakers: Array  # the ids that IS_SPEAKER compares with
    levels: int  # the last has the rules


class Weights(NamedTuple):
    offsets: Array  # by rule
    labels: Array
    values: Array


class DenseWeights(NamedTuple):
    """A row of all labels for each rule that weighs many, which is added up without a search."""

    rows: Array  # by rule; -1 for none
    table: Array


class Parts(NamedTuple):
    """The IR's nested items, as far as names take part in them. Node 0 has none."""

    nodes: Array
    children: Array  # symbol and node


class Slots(NamedTuple):
    offsets: Array  # by symbol, into `rows`
    rows: Array


class Regex(NamedTuple):
    symbol: int
    pattern: str
    within_words: bool


class Annotation(NamedTuple):
    """A tag, topic or slot statement."""

    name: str
    kind: str
    label: str
    rank: int  # of its label: the place of the first statement that gives it
    fact: int


class Step(NamedTuple):
    """One item of a pattern."""

    symbol: int
    node: int  # in `Parts`
    after_gap: bool


class Plan(NamedTuple):
    """How to show why a condition holds: its patterns' items, and its clauses that have any."""

    steps: list[Step]
    within: int
    clauses: list["ScopedPlan"]


class ScopedPlan(NamedTuple):
    scope: int
    reach: int
    fact: int  # that a row has where the plan holds, or -1 if it is sure to
    plan: Plan


class Measure(NamedTuple):
    fact: int
    terms: int  # a symbol
    method: str
    block: int
    smooth: int
    c: float


class Context(NamedTuple):
    """How far the rules look from an utterance."""

    is_used: bool
    lookback: int  # the furthest bounded one
    lookahead: int | None  # None where the whole dialogue is needed


@dataclass
class Program:
    patterns: Patterns
    logic: Logic
    weights: Weights
    dense_weights: DenseWeights
    parts: Parts
    slots: Slots

    sources: dict[str, str]
    labels: list[str]
    rule_names: list[str]
    rule_labels: list[int]  # -1 in a weighted file
    weighted: bool
    catch_alls: list[int]  # the rules that match every utterance
    annotations: list[Annotation]

    features: list[str]  # that a position can be; empty where positions are morphemes
    forms: list[str]
    semantic_words: list[str]

    # The symbols that a position has by itself.
    tags: dict[str, int]
    feature_symbols: dict[str, int]  # by name, for derived features and given lists
    literals: LiteralTable
    regexes: list[Regex]
    extra_symbols: list[int]  # of the file's `extra_items`

    facts: int
    speakers: list[str]
    fields: dict[str, dict[str, list[int]]]  # facts, by column and folded value
    measures: list[Measure]
    context: Context

    # By statement: the rules, and then the annotations.
    spans: list[Span]
    plans: list[Plan]

    part_names: list[str]
    constants: list[str | int | float]
    value_classes: list[str]  # those that slots hold
