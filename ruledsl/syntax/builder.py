"""One method for each rule of the grammar, making its node and checking its numbers and words.

A method gets its children and the places of its first and last tokens. A child that is an atom or
a string comes as its place.
"""

import re
from json import JSONDecodeError
from typing import Any, NamedTuple, get_args, get_type_hints
from unicodedata import normalize

from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.core.turn import Turn
from ruledsl.syntax import tree
from ruledsl.syntax.automaton import Action
from ruledsl.syntax.scanner import Tokens
from ruledsl.syntax.spelling import KEYWORDS, OTHER_QUOTES, SEPARATORS, quote, spell, unquote

MAX_NUMBER = 1_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE = re.compile("[0-9]{1,20}")
_DECIMAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")

Children = list[Any]


class Within(NamedTuple):
    gap: int
    span: Span


class Builder:
    def __init__(self, tokens: Tokens) -> None:
        self._words: list[Any] = tokens.words
        self._span = tokens.span
        self.errors: list[Diagnostic] = []
        names = [name for name in vars(Builder) if not name.startswith("_")]
        self.actions: dict[str, Action] = {name: getattr(self, name) for name in names}

    def rule(self, children: Children, first: int, last: int) -> tree.Rule:
        name = children.pop(0) if type(children[0]) is str else None
        body, outcome, *rest = children
        tests = tuple([part for part in rest if type(part) is tree.Test]) if rest else ()
        if len(tests) < len(rest):
            self._add_clauses(body, [part for part in rest if type(part) is not tree.Test])
        if not body.patterns:
            if not body.clauses:
                hint = "the body ((文末)) matches every utterance"
                self._error("empty-rule", "this rule has no pattern or clause", body.span, hint)
            body.patterns = (tree.Pattern((tree.Name("文末", span=body.span),), span=body.span),)
        label, weights = (outcome, ()) if type(outcome) is str else (None, outcome)
        return tree.Rule(name, body, label, weights, tests, span=self._span(first, last))

    def body(self, children: Children, first: int, last: int) -> tree.Condition:
        return tree.Condition(tuple(children), span=self._span(first, last))

    def label(self, children: Children, first: int, last: int) -> str:
        return self._text(first)

    rule_name = label

    def weights(self, children: Children, first: int, last: int) -> tuple[tree.Weight, ...]:
        seen = set()
        for weight in children:
            if weight.label in seen:
                message = f"this rule weighs {spell(weight.label)} twice"
                self._error("repeated-weight", message, weight.span, "add the two into one")
            seen.add(weight.label)
        return tuple(children)

    def weight(self, children: Children, first: int, last: int) -> tree.Weight:
        value = self._decimal(last, "a weight")
        return tree.Weight(self._text(first), value, span=self._span(first, last))

    def lone_group(self, children: Children, first: int, last: int) -> tree.Pattern:
        return self.sequence(children, first, last)

    def sequence(self, children: Children, first: int, last: int) -> tree.Pattern:
        return tree.Pattern(tuple(children), span=self._span(first, last))

    def group(self, children: Children, first: int, last: int) -> tree.Group:
        return tree.Group(self._words[first + 1], tuple(children), span=self._span(first, last))

    def lookahead(self, children: Children, first: int, last: int) -> tree.Lookahead:
        negated = self._words[first + 1] == "not-before"
        return tree.Lookahead(tuple(children), negated, span=self._span(first, last))

    def name(self, children: Children, first: int, last: int) -> tree.Name:
        word, span = self._words[first], self._span(first, first)
        if word in KEYWORDS:
            message = f"`{word}` is a keyword, so it cannot name a class or feature"
            self._error("keyword-as-name", message, span, _keyword_hint(word, self._words, first))
        elif word in SEPARATORS:
            hint = "put only spaces between items; for any one of them, write (or ITEM…)"
            self._error("stray-separator", f"`{word}` does not separate items", span, hint)
        elif inside := OTHER_QUOTES.fullmatch(word):
            words = " ".join(map(quote, re.split("[」』'’][,，、]?[「『'‘’]", inside[1])))
            self._error("wrong-quotes", "a word needs double quotes", span, f"write {words}")
        return tree.Name(word, span=span)

    def literal(self, children: Children, first: int, last: int) -> tree.Literal:
        return tree.Literal(self._text(first), span=self._span(first, first))

    def within(self, children: Children, first: int, last: int) -> Within:
        return Within(self._whole(children[0], "`within`", 0), self._span(first, last))

    def scoped(self, children: Children, first: int, last: int) -> tree.Scoped:
        reach = self._whole(children[0], "`earlier`", 1) if len(children) > 1 else None
        kind = self._words[first + 1]
        return tree.Scoped(kind, children[-1], reach, span=self._span(first, last))

    def condition(self, children: Children, first: int, last: int) -> tree.Condition:
        patterns = [child for child in children if type(child) is tree.Pattern]
        condition = self.body(patterns, first, last)
        self._add_clauses(condition, children[len(patterns) :])
        return condition

    def speaker(self, children: Children, first: int, last: int) -> tree.Speaker:
        return tree.Speaker(self._text(children[0]), span=self._span(first, last))

    def new_speaker(self, children: Children, first: int, last: int) -> tree.NewSpeaker:
        return tree.NewSpeaker(span=self._span(first, last))

    def only(self, children: Children, first: int, last: int) -> tree.Only:
        return tree.Only(tuple(children), span=self._span(first, last))

    def repeats(self, children: Children, first: int, last: int) -> tree.Repeats:
        return tree.Repeats(tuple(children), span=self._span(first, last))

    def holds(self, children: Children, first: int, last: int) -> tree.Holds:
        return tree.Holds(children[0], span=self._span(first, last))

    def file_test(self, children: Children, first: int, last: int) -> tree.Test:
        said, *label = children
        turns, subject = ((said,), 0) if type(said) is Turn else said
        return tree.Test(turns, subject, *label, span=self._span(first, last))

    rule_test = file_test

    def dialogue(self, children: Children, first: int, last: int) -> tuple[tuple[Turn, ...], int]:
        later = () if type(children[-1]) is Turn else children.pop()
        return (*children, *later), len(children) - 1

    def spoken(self, children: Children, first: int, last: int) -> Turn:
        turn: Turn = children[1]
        return turn._replace(speaker=self._text(children[0]))

    def utterance(self, children: Children, first: int, last: int) -> Turn:
        return Turn(self._text(first))

    def feature_list(self, children: Children, first: int, last: int) -> Turn:
        return Turn(features=tuple(map(self._text, children)))

    def use(self, children: Children, first: int, last: int) -> tree.Use:
        return tree.Use(self._text(children[0]), span=self._span(first, last))

    def definition(self, children: Children, first: int, last: int) -> tree.Definition:
        kind, (name, *items) = self._words[first + 1], children
        return tree.Definition(kind, name, tuple(items), span=self._span(first, last))

    def positions(self, children: Children, first: int, last: int) -> tree.Positions:
        kind = self._choice(children[0], tree.Positions, "kind")
        return tree.Positions(kind, span=self._span(first, last))

    def inflect(self, children: Children, first: int, last: int) -> tree.Inflect:
        return tree.Inflect(tuple(children), span=self._span(first, last))

    def rewrite(self, children: Children, first: int, last: int) -> tree.Rewrite:
        return tree.Rewrite(*children, span=self._span(first, last))

    def names(self, children: Children, first: int, last: int) -> tuple[Any, ...]:
        return tuple(children)

    terms = then = names

    def measure(self, children: Children, first: int, last: int) -> tree.Measure:
        name, method, terms, block, smooth, c = children
        node = tree.Measure(
            name,
            self._choice(method, tree.Measure, "method"),
            terms,
            self._whole(block, "`block`", 1),
            self._whole(smooth, "`smooth`", 1),
            self._decimal(c, "`c`"),
            span=self._span(first, last),
        )
        if node.smooth % 2 == 0:
            hint = "it is the width of a centred window: 1 for no smoothing, or 3, 5, …"
            self._error("bad-number", "`smooth` must be odd", self._span(smooth, smooth), hint)
        return node

    def _add_clauses(self, condition: tree.Condition, clauses: Children) -> None:
        condition.clauses = tuple([clause for clause in clauses if type(clause) is not Within])
        for within in clauses:
            if type(within) is not Within:
                continue
            if not condition.patterns:
                message = "`within` stands beside no patterns"
                hint = "put it after the patterns whose gaps it limits: (not (A)(B) (within 3))"
                self._error("misplaced-within", message, within.span, hint)
            elif condition.within is not None:
                message = "these patterns already have a `within`"
                hint = "keep one: it limits every gap between them"
                self._error("repeated-within", message, within.span, hint)
            condition.within = within.gap

    def _text(self, place: int) -> str:
        word: str = self._words[place]
        try:
            text = unquote(word)
        except JSONDecodeError as error:
            at = word.rindex("\\", 0, error.pos + 1)
            span = self._span(place, place)
            span = span._replace(column=span.column + at, end_column=span.column + at + 2)
            hint = r"write \\ for a backslash; the escapes are JSON's, such as \" \n \u3042"
            self._error("bad-escape", f"`{word[at : at + 2]}` is not a valid escape", span, hint)
            return word
        if "\\u" in word and (half := SURROGATE.search(text)):
            message = f"\\u{ord(half[0]):04x} is half of a character (a lone surrogate)"
            hint = r"type the character itself, or give both halves, as in \ud83d\ude00"
            self._error("bad-escape", message, self._span(place, place), hint)
        return text

    def _whole(self, place: int, what: str, least: int) -> int:
        word = normalize("NFKC", self._words[place])
        if _WHOLE.fullmatch(word) and least <= int(word) <= MAX_NUMBER:
            return int(word)
        message = f"{what} needs a whole number from {least} to {MAX_NUMBER:,}"
        hint = "write it in digits, such as 3"
        if what == "`earlier`" and word[0].isalpha():
            hint = f"a pattern needs brackets: (earlier ({word}))"
        self._error("bad-number", message, self._span(place, place), hint)
        return least

    def _decimal(self, place: int, what: str) -> float:
        word = normalize("NFKC", self._words[place]).replace("−", "-")
        if _DECIMAL.fullmatch(word) and abs(float(word)) <= MAX_NUMBER:
            return float(word)
        message = f"{what} must be a number from -{MAX_NUMBER:,} to {MAX_NUMBER:,}"
        self._error("bad-number", message, self._span(place, place), "such as 2, -0.35 or 1e-3")
        return 0.0

    def _choice(self, place: int, node: type[tree.Node], field: str) -> Any:
        word, choices = self._words[place], get_args(get_type_hints(node)[field])
        if word not in choices:
            message = f"expected {' or '.join(f'`{choice}`' for choice in choices)}"
            hint = did_you_mean(word, choices) or f"`{word}` is neither"
            self._error("unknown-option", message, self._span(place, place), hint)
        return word

    def _error(self, code: str, message: str, span: Span, hint: str) -> None:
        self.errors.append(Diagnostic(code, message, span, hint))


def _keyword_hint(word: str, words: list[str], place: int) -> str:
    if words[place - 1] != "(":
        return f'choose another name, or write "{word}" to match the word itself'
    if word in ("before", "not-before"):
        return f'it follows an item in a pattern: ("か" ({word} 文末))'
    return f"a pattern cannot hold ({word} …); clauses and tests go after the rule's label"
