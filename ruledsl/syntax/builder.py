"""The parser's semantic actions: a method for each grammar rule, which builds and checks its node.

A method gets all the children of its rule, with brackets and keywords, since they give the span.
"""

import re
from bisect import bisect_left
from operator import attrgetter
from typing import Any, NamedTuple

from lark import Tree

from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import END, Turn
from ruledsl.syntax import tree
from ruledsl.syntax.scalars import Children, ScalarBuilder
from ruledsl.syntax.spelling import OTHER_QUOTES, RESERVED, SEPARATORS, quote, spell
from ruledsl.syntax.tokens import Token


class Within(NamedTuple):
    gap: int
    span: Span


class TreeBuilder(ScalarBuilder):
    def __default__(self, rule: str, children: Children, meta: object) -> Any:
        """`(keyword field…)` builds the class that has its rule's name."""
        if rule.startswith("_"):  # a repetition, which Lark splices into its parent
            return Tree(rule, children)
        node = getattr(tree, rule.title().replace("_", ""))
        return node(*children[2:-1], span=self._span(*children))

    def items(self, children: Children) -> tuple[Any, ...]:
        return tuple(children)

    start = names = strings = quoted_strings = items

    def terms(self, children: Children) -> tuple[Any, ...]:
        return tuple(children[2:-1])

    then = terms

    def name_list(self, children: Children) -> tuple[tree.Name, ...]:
        return tuple(children[1:-1])

    def string(self, children: Children) -> str:
        return self._text(children[0])

    label = quoted = string

    def rule(self, children: Children) -> tree.Rule:
        name_token, _, opener, body, outcome, *rest, closer = children
        tests = tuple([part for part in rest if type(part) is tree.Test])
        if len(tests) < len(rest):
            self._add_clauses(body, [part for part in rest if type(part) is not tree.Test])
        if not body.patterns:
            if not body.clauses:
                hint = "the body ((文末)) matches every utterance"
                self._error("empty-rule", "this rule has no pattern or clause", body.span, hint)
            body.patterns = (tree.Pattern((tree.Name(END, span=body.span),), span=body.span),)
        name = name_token and self._text(name_token)
        label, weights = (outcome, ()) if type(outcome) is str else (None, outcome)
        span = self._span(name_token or opener, closer)
        return tree.Rule(name, body, label, weights, tests, span=span)

    def annotation(self, children: Children) -> tree.Annotation:
        name_token, _, opener, keyword, label, *parts, closer = children
        kind, span = keyword.value, self._span(name_token or opener, closer)
        items = tuple([part for part in parts if isinstance(part, tree.Item)])
        clauses = tuple([part for part in parts if isinstance(part, tree.Clause)])
        tests = tuple([part for part in parts if type(part) is tree.Test])
        for part in parts:
            if type(part) is Within:
                message = (
                    f"`within` cannot stand directly in a {kind}, whose items are alternatives"
                )
                hint = "put the patterns in a clause: (also (A)(B) (within 3))"
                self._error("misplaced-within", message, part.span, hint)
            elif type(part) is tree.Test and part.stretch is not None and kind != "slot":
                message = f"a {kind}'s test has one text, and only a slot's says what is found"
                hint = f"add another: (test {quote(part.stretch)})"
                self._error("syntax", message, part.span, hint)
        if not items and (kind == "slot" or not clauses):
            message = f"this {kind} has no item" + ("" if kind == "slot" else " or clause")
            hint = f"its name comes first, and then what it matches: ({kind} NAME ITEM…)"
            self._error(f"empty-{kind}", message, span, hint)
        name = name_token and self._text(name_token)
        return tree.Annotation(name, kind, label, items, clauses, tests, span=span)

    def body(self, children: Children) -> tree.Condition:
        return tree.Condition(tuple(children[1:-1]), span=self._span(*children))

    def weights(self, children: Children) -> tuple[tree.Weight, ...]:
        seen = set()
        for weight in children[2:-1]:
            if weight.label in seen:
                message = f"this rule weighs {spell(weight.label)} twice"
                self._error("repeated-weight", message, weight.span, "add the two into one")
            seen.add(weight.label)
        return tuple(children[2:-1])

    def weight(self, children: Children) -> tree.Weight:
        value = self._decimal(children[1], "a weight")
        return tree.Weight(self._text(children[0]), value, span=self._span(*children))

    def lone_item(self, children: Children) -> tree.Pattern:
        return tree.Pattern(tuple(children), span=children[0].span)

    def sequence(self, children: Children) -> tree.Pattern:
        return tree.Pattern(tuple(children[1:-1]), span=self._span(*children))

    def group(self, children: Children) -> tree.Group:
        return tree.Group(children[1].value, tuple(children[2:-1]), span=self._span(*children))

    def lookahead(self, children: Children) -> tree.Lookahead:
        negated = children[1] == "not-before"
        return tree.Lookahead(tuple(children[2:-1]), negated, span=self._span(*children))

    def lookbehind(self, children: Children) -> tree.Lookbehind:
        negated = children[1] == "not-after"
        return tree.Lookbehind(tuple(children[2:-1]), negated, span=self._span(*children))

    def name(self, children: Children) -> tree.Name:
        word, span = children[0].value, self._span(*children)
        if word in RESERVED:
            message = f"`{word}` is a keyword, so it cannot name a class or feature"
            self._error("keyword-as-name", message, span, self._keyword_hint(children[0]))
        elif word in SEPARATORS:
            hint = "put only spaces between items; for any one of them, write (or ITEM…)"
            self._error("stray-separator", f"`{word}` does not separate items", span, hint)
        elif inside := OTHER_QUOTES.fullmatch(word):
            words = " ".join(map(quote, re.split("[」』'’][,，、]?[「『'‘’]", inside[1])))
            self._error("wrong-quotes", "a word needs double quotes", span, f"write {words}")
        return tree.Name(word, span=span)

    def literal(self, children: Children) -> tree.Literal:
        return tree.Literal(self._text(children[0]), span=self._span(*children))

    def within(self, children: Children) -> Within:
        return Within(self._whole(children[2], "`within`", 0), self._span(*children))

    def scoped(self, children: Children) -> tree.Scoped:
        _, keyword, *number, condition, _ = children
        reach = self._whole(number[0], f"`{keyword}`", 1) if number else None
        return tree.Scoped(keyword.value, condition, reach, span=self._span(*children))

    def tagged(self, children: Children) -> tree.Tagged:
        names = [tree.Name(self._text(each), span=self._span(each)) for each in children[2:-1]]
        return tree.Tagged(tuple(names), span=self._span(*children))

    def condition(self, children: Children) -> tree.Condition:
        patterns = tuple([child for child in children if type(child) is tree.Pattern])
        span = Span(*children[0].span[:3], *children[-1].span[3:])
        condition = tree.Condition(patterns, span=span)
        self._add_clauses(condition, children[len(patterns) :])
        return condition

    def file_test(self, children: Children) -> tree.Test:
        (said, negated), *label, fields = children[2:-1]
        turns, subject = ((said,), 0) if type(said) is Turn else said
        if fields:
            turns = (
                *turns[:subject],
                turns[subject]._replace(fields=fields),
                *turns[subject + 1 :],
            )
        expected = label[0] if label else None
        return tree.Test(turns, subject, expected, negated=negated, span=self._span(*children))

    rule_test = file_test

    def test_input(self, children: Children) -> tuple[Any, bool]:
        return (children[2], True) if len(children) > 1 else (children[0], False)

    def annotation_test(self, children: Children) -> tree.Test:
        test = self.file_test([*children[:3], *children[-2:]])
        test.stretch, test.value = children[3:-2]
        return test

    def test_fields(self, children: Children) -> tuple[tuple[str, str], ...]:
        fields: dict[str, str] = {}
        for field in children:
            if field.name in fields:
                message = f"this test gives the field {quote(field.name)} twice"
                self._error(
                    "repeated-field", message, field.span, "a row has one value in a column"
                )
            fields[field.name] = field.values[0]
        return tuple(fields.items())

    def test_field(self, children: Children) -> tree.Field:
        return tree.Field(children[2], (children[3],), span=self._span(*children))

    def dialogue(self, children: Children) -> tuple[tuple[Turn, ...], int]:
        *turns, later = children[2:-1]
        return (*turns, *(later or ())), len(turns) - 1

    def spoken(self, children: Children) -> Turn:
        turn: Turn = children[2]
        return turn._replace(speaker=self._text(children[1]))

    def utterance(self, children: Children) -> Turn:
        return Turn(self._text(children[0]))

    def feature_list(self, children: Children) -> Turn:
        return Turn(features=tuple(map(self._text, children[2:-1])))

    def definition(self, children: Children) -> tree.Definition:
        return tree.Definition(children[1].value, *children[2:-1], span=self._span(*children))

    def positions(self, children: Children) -> tree.Positions:
        kind = self._choice(children[2], tree.Positions, "kind")
        return tree.Positions(kind, span=self._span(*children))

    def measure(self, children: Children) -> tree.Measure:
        name, method, terms = children[2:5]
        block, smooth, c = children[7::4]  # each is the third token of `(keyword value)`
        node = tree.Measure(
            name,
            self._choice(method, tree.Measure, "method"),
            terms,
            self._whole(block, "`block`", 1),
            self._whole(smooth, "`smooth`", 1),
            self._decimal(c, "`c`"),
            span=self._span(*children),
        )
        if node.smooth % 2 == 0:
            hint = "it is the width of a centred window: 1 for no smoothing, or 3, 5, …"
            self._error("bad-number", "`smooth` must be odd", self._span(smooth), hint)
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

    def _keyword_hint(self, token: Token) -> str:
        at = bisect_left(self._tokens, token.start_pos, key=attrgetter("start_pos"))
        if self._tokens[at - 1] != "(":
            return f'choose another name, or write "{token}" to match the word itself'
        if token in ("before", "not-before"):
            return f'it follows an item in a pattern: ("か" ({token} 文末))'
        return f"a pattern cannot hold ({token} …); clauses and tests go after the rule's label"
