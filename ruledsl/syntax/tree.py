"""The syntax tree. Nodes compare by meaning: spans and comments take no part in `==`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal as OneOf
from typing import NamedTuple

from ruledsl.core.diagnostics import NOWHERE, Span
from ruledsl.core.turn import END, Turn

Value = str | int | float  # of a slot


class Note(NamedTuple):
    """A comment inside a statement: above, or after, the `nth` occurrence of `word` in it."""

    text: str
    word: str
    nth: int
    after: bool


class Trivia(NamedTuple):
    """What else the author wrote around a parsed statement, for the printer to keep."""

    spaced: bool = False  # a blank line comes first
    paragraphs: tuple[tuple[str, ...], ...] = ()  # comments above, each set off by a blank line
    notes: tuple[Note, ...] = ()


@dataclass(slots=True, unsafe_hash=True, kw_only=True)
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    # Comments are kept without their first ";": whole lines above, and one after the node.
    comments: tuple[str, ...] = field(default=(), compare=False, repr=False)
    remark: str | None = field(default=None, compare=False, repr=False)
    trivia: Trivia | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True, unsafe_hash=True)
class Name(Node):
    """A feature, class or measure, where it is defined or used, or a tag in `Tagged`."""

    text: str


@dataclass(slots=True, unsafe_hash=True)
class Literal(Node):
    text: str


@dataclass(slots=True, unsafe_hash=True)
class Pattern(Node):
    """`(item…)`: adjacent items, none a `Pattern`. A `Lookahead` may be any but the first."""

    items: tuple[Item, ...]


@dataclass(slots=True, unsafe_hash=True)
class Group(Node):
    """`(or item…)`, `(and item…)` or `(except item item…)`, each over one stretch."""

    kind: OneOf["or", "and", "except"]
    items: tuple[Item, ...]


@dataclass(slots=True, unsafe_hash=True)
class Lookahead(Node):
    """`(before item…)` or `(not-before item…)`: what comes next, without taking it."""

    items: tuple[Item, ...]
    negated: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Lookbehind(Node):
    """`(after item…)` or `(not-after item…)`: what came just before, without taking it."""

    items: tuple[Item, ...]
    negated: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Optional(Node):
    """`(optional item)`: that item or nothing."""

    item: Item


@dataclass(slots=True, unsafe_hash=True)
class Many(Node):
    """`(many item)`: one or more, side by side."""

    item: Item


@dataclass(slots=True, unsafe_hash=True)
class Regex(Node):
    """`(regex "…")`: a run of whole morphemes whose text matches in full."""

    text: str


@dataclass(slots=True, unsafe_hash=True)
class Contains(Node):
    """`(contains "…")`: the shortest run of morphemes whose text holds this."""

    text: str


@dataclass(slots=True, unsafe_hash=True)
class As(Node):
    """`(as VALUE item…)`: any of the items, which gives a slot that value."""

    value: Value
    items: tuple[Item, ...]


Item = (
    Name
    | Literal
    | Pattern
    | Group
    | Lookahead
    | Lookbehind
    | Optional
    | Many
    | Regex
    | Contains
    | As
)
CATCH_ALL_BODY = (Pattern((Name(END),)),)


@dataclass(slots=True, unsafe_hash=True)
class Condition(Node):
    """Patterns in order, with `(within N)` for their gaps, and clauses that must all hold."""

    patterns: tuple[Pattern, ...] = ()
    clauses: tuple[Clause, ...] = ()
    within: int | None = None


@dataclass(slots=True, unsafe_hash=True)
class Scoped(Node):
    """A condition on this utterance or another. `reach` is the N of `earlier` or `later`."""

    kind: OneOf["also", "not", "prev", "next", "prev-turn", "earlier", "later"]
    condition: Condition
    reach: int | None = None


@dataclass(slots=True, unsafe_hash=True)
class Speaker(Node):
    """`(speaker "NAME"…)`: one of them speaks."""

    names: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class NewSpeaker(Node):
    pass


@dataclass(slots=True, unsafe_hash=True)
class Only(Node):
    """`(only item…)`: the utterance holds nothing but these and punctuation."""

    items: tuple[Item, ...]


@dataclass(slots=True, unsafe_hash=True)
class Repeats(Node):
    """`(repeats item…)`: one of these has the same base form as one in the previous utterance."""

    items: tuple[Item, ...]


@dataclass(slots=True, unsafe_hash=True)
class Holds(Node):
    """`(holds NAME)`: that dialogue measure marks the gap before this utterance."""

    measure: Name


@dataclass(slots=True, unsafe_hash=True)
class Field(Node):
    """`(field "NAME" "VALUE"…)`: that column of the row has one of these values."""

    name: str
    values: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class Tagged(Node):
    """`(tagged TAG…)`: the utterance has one of these tags."""

    names: tuple[Name, ...]


Clause = Scoped | Speaker | NewSpeaker | Only | Repeats | Holds | Field | Tagged


@dataclass(slots=True, unsafe_hash=True)
class Test(Node):
    """`turns[subject]` is under test. `label` is set at top level, and None elsewhere.

    A slot's test may give the `stretch` of text that the slot must find, and then its `value`.
    A `negated` test, `(test (not INPUT) …)`, passes where it would otherwise fail.
    """

    __test__ = False  # for pytest

    turns: tuple[Turn, ...]
    subject: int = 0
    label: str | None = None
    stretch: str | None = None
    value: Value | None = None
    negated: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Weight(Node):
    label: str
    value: float


@dataclass(slots=True, unsafe_hash=True)
class Rule(Node):
    """A rule has a `label` or `weights`, never both."""

    name: str | None
    condition: Condition
    label: str | None = None
    weights: tuple[Weight, ...] = ()
    tests: tuple[Test, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Annotation(Node):
    """`name: (KIND LABEL item… CLAUSE… TEST…)`. A slot has an item; the others, or a clause."""

    name: str | None
    kind: OneOf["tag", "topic", "slot"]
    label: str
    items: tuple[Item, ...] = ()
    clauses: tuple[Clause, ...] = ()
    tests: tuple[Test, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Use(Node):
    name: str


@dataclass(slots=True, unsafe_hash=True)
class Include(Node):
    name: str


@dataclass(slots=True, unsafe_hash=True)
class Positions(Node):
    """`(positions features)` or `(positions morphemes)`: makes the file a feature set."""

    kind: OneOf["features", "morphemes"]


@dataclass(slots=True, unsafe_hash=True)
class Definition(Node):
    """A `class`, or a feature: a semantic `word`, a plain `feature` or a conjugation `form`."""

    kind: OneOf["class", "word", "feature", "form"]
    name: Name
    items: tuple[Item, ...]


@dataclass(slots=True, unsafe_hash=True)
class Inflect(Node):
    """`(inflect NAME…)`: each of these features is followed by its word's form."""

    names: tuple[Name, ...]


@dataclass(slots=True, unsafe_hash=True)
class Rewrite(Node):
    """`(rewrite (PREVIOUS…) item (RESULT…))`, as in the paper's Table 4. Lists may be empty."""

    previous: tuple[Name, ...]
    item: Item
    result: tuple[Name, ...]


@dataclass(slots=True, unsafe_hash=True)
class Measure(Node):
    """`(measure NAME METHOD (terms item…) (block N) (smooth N) (c X))`."""

    name: Name
    method: OneOf["block-comparison", "vocabulary-introduction"]
    terms: tuple[Item, ...]
    block: int
    smooth: int
    c: float


Statement = (
    Rule | Annotation | Test | Use | Include | Positions | Definition | Inflect | Rewrite | Measure
)


@dataclass(slots=True, unsafe_hash=True)
class RuleFile(Node):
    """`comments` is the file's heading, and `trivia` has the comments after the last statement."""

    statements: tuple[Statement, ...]
    # Names whose definitions had syntax errors, and so are not among the statements.
    broken_names: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    @property
    def rules(self) -> list[Rule]:
        return [statement for statement in self.statements if isinstance(statement, Rule)]
