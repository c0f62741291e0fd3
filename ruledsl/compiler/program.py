"""A compiled rule file: tables for the kernels, and plain data for explanations.

A *symbol* is anything that can cover a stretch of positions: a feature, a literal, a class,
or the first items of a pattern. A *fact* is something true or false of a whole utterance.
A *conjunction* requires facts of an utterance and its neighbours; each rule is one.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ruledsl.core.arrays import Array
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

ALWAYS_BIT = 1 << 30  # no symbol has this BIT

NUMBER = 1  # the symbol of 数, which the chart finds by itself

# Columns of `edges`, a hash table. RIGHT is a symbol, or ~character within a literal.
LEFT, RIGHT, JOINED = range(3)

# Columns of `sequences` (ordered patterns; the row is its fact) and `actions` (by priority).
FIRST, LAST, WITHIN = range(3)
PREVIOUS, RESULT, RESULT_END, IS_FORM = range(4)
UNBOUNDED = 2**31 - 1
START_FEATURE, END_FEATURE, SOME_FORM = 0, 1, -1

# Columns of `conjunctions` (after FIRST and LAST, which point into `requirements`).
LEVEL, GIVES = 2, 3

# Columns of `requirements`, and their scopes. Those before EARLIER can trigger.
SCOPE, FACT, REACH, WANTED = range(4)
HERE, PREV, NEXT, TURN, EARLIER, SPEAKER, NEW_SPEAKER = range(7)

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


class Logic(NamedTuple):
    conjunctions: Array
    requirements: Array
    trigger_offsets: Array  # by scope * facts + fact; the last row is always tried
    triggered: Array


class Weights(NamedTuple):
    offsets: Array  # by rule
    labels: Array
    values: Array


@dataclass
class Program:
    patterns: Patterns
    logic: Logic
    weights: Weights

    sources: dict[str, str]
    labels: list[str]
    rule_names: list[str]
    rule_labels: list[int]  # -1 in a weighted file
    rule_spans: list[Any]
    weighted: bool

    features: list[str]  # that a position can be; empty where positions are morphemes
    forms: list[str]
    semantic_words: list[str]

    # The symbols that a position has by itself.
    tags: dict[str, int]
    feature_symbols: dict[str, int]  # by name, for derived features and given lists
    prefixes: dict[str, int]  # of the literals' texts
    spellings: dict[str, list[Any]]  # by lemma: form, kanji, symbol

    facts: int
    levels: int
    speakers: list[str]
    measures: list[Any]  # fact, symbol of its terms, method, block, smooth, c
    uses_context: bool
    lookback: int  # the furthest bounded one
    lookahead: int | None  # None where a measure needs the whole dialogue

    # Per rule: [within, patterns, clauses]. A pattern lists its items, each as
    # [symbol, [[symbol, name]…]]; a clause is [scope, reach, fact, plan].
    plans: list[Any]
