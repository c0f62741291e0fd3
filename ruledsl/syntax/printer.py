"""Tree to text, in the one canonical layout."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

from ruledsl.core.turn import Turn
from ruledsl.syntax import tree
from ruledsl.syntax.layout import (
    CommentedWord,
    Form,
    Part,
    comment_lines,
    lay_out,
    one_line,
    words_of,
)
from ruledsl.syntax.spelling import occurrence_keys, quote, spell, spell_value

# As a pattern of one item, these keep the pattern's brackets. Any other form stands alone.
_BRACKETED = tree.Name | tree.Literal | tree.Group


def format_node(node: tree.Node) -> str:
    """On one line, without comments."""
    return one_line(_FormBuilder().of(node))


def format_file(file: tree.RuleFile) -> str:
    lines = [*comment_lines(file.comments), ""] if file.comments else []
    previous: type = tree.RuleFile
    was_tall = False
    for statement in file.statements:
        own = _statement_lines(statement)
        # An author's blank lines are kept. A tree built in code gets them where they help.
        apart = was_tall or len(own) > 1 or type(statement) is not previous
        _add_paragraphs(lines, statement.trivia or tree.Trivia(spaced=apart))
        lines += own
        previous, was_tall = type(statement), len(own) > 1
    if file.trivia:
        _add_paragraphs(lines, file.trivia)
    text = "\n".join(lines).rstrip("\n")
    return text and text + "\n"


def _add_paragraphs(lines: list[str], trivia: tree.Trivia) -> None:
    if trivia.spaced and lines and lines[-1]:
        lines.append("")
    for paragraph in trivia.paragraphs:
        lines += [*comment_lines(paragraph), ""]


def _statement_lines(statement: tree.Statement) -> list[str]:
    forms = _FormBuilder()
    form = forms.bare(statement)
    assert isinstance(form, Form)
    notes = statement.trivia.notes if statement.trivia else ()
    if notes:
        _place_notes(form, notes)
    if statement.remark is not None:
        _word_at(*list(words_of(form))[-1]).after.append(statement.remark)
    commented = forms.commented or bool(notes) or statement.remark is not None
    return comment_lines(statement.comments) + lay_out(form, commented)


def _place_notes(form: Form, notes: Iterable[tree.Note]) -> None:
    places = list(words_of(form))
    texts = [one_line(owner.parts[index]).removesuffix(":") for owner, index in places]
    found = dict(zip(occurrence_keys(texts), places, strict=True))
    for note in notes:
        word = _word_at(*found.get((note.word, note.nth), places[-1]))
        (word.after if note.after else word.above).append(note.text)


def _word_at(form: Form, index: int) -> CommentedWord:
    word = form.parts[index]
    if not isinstance(word, CommentedWord):
        word = form.parts[index] = CommentedWord(one_line(word))
    return word


def _form(head: str, parts: Iterable[Part], stacked: int | None = None) -> Form:
    """`(head part…)`, with later lines under the first part."""
    return Form([head, *parts], len(head) + 2, stacked)


def _number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")  # adding zero turns -0.0 into 0.0


def _turn(turn: Turn) -> Part:
    said = (
        quote(turn.text) if turn.features is None else _form("features", map(spell, turn.features))
    )
    return said if turn.speaker is None else Form([quote(turn.speaker), said])


def _test(test: tree.Test) -> Form:
    turns = [_turn(turn) for turn in test.turns]
    said = turns[0]
    if len(turns) > 1 or test.turns[0].speaker is not None:
        later = turns[test.subject + 1 :]
        turns[test.subject + 1 :] = [_form("then", later, stacked=2)] if later else []
        said = _form("dialogue", turns, stacked=2)
    if test.negated:
        said = _form("not", [said])
    expected = [] if test.label is None else [spell(test.label)]
    if test.stretch is not None:
        expected.append(quote(test.stretch))
    if test.value is not None:
        expected.append(quote(test.value) if isinstance(test.value, str) else repr(test.value))
    row = [_form("field", map(quote, field)) for field in test.turns[test.subject].fields]
    return _form("test", [said, *expected, *row], stacked=2 + len(expected))


def _named(name: str | None, form: Form) -> Form:
    if name is None:
        return form
    return Form([f"{spell(name)}:", form], 2, tall=form.tall, brackets=("", ""), hangs=True)


class _FormBuilder:
    """Turns nodes into forms, and notes whether any node had a comment."""

    commented = False

    def of(self, node: tree.Node) -> Part:
        part = self.bare(node)
        if not node.comments and node.remark is None:
            return part
        self.commented = True
        holder = Form([part])
        places = list(words_of(holder))
        _word_at(*places[0]).above[:0] = node.comments
        if node.remark is not None:
            _word_at(*places[-1]).after.append(node.remark)
        return holder.parts[0]

    def all(self, nodes: Iterable[tree.Node]) -> list[Part]:
        return [self.of(node) for node in nodes]

    def bare(self, node: tree.Node) -> Part:
        match node:
            case tree.Literal():
                return quote(node.text)
            case tree.Name():
                return node.text
            case tree.Pattern():
                return Form(self.all(_spliced(node.items)))
            case tree.Group():
                return _form(node.kind, self.all(node.items))
            case tree.Rule():
                return self._rule(node)
            case tree.Annotation():
                return self._annotation(node)
            case tree.Test():
                return _test(node)
            case tree.Weight():
                return Form([spell(node.label), _number(node.value)], brackets=("", ""))
            case tree.Scoped():
                reach = [] if node.reach is None else [str(node.reach)]
                return self._condition([node.kind, *reach], node.condition)
            case tree.Condition():
                form = self._condition([], node)
                form.brackets = ("", "")
                return form
            case tree.Lookahead():
                return _form("not-before" if node.negated else "before", self.all(node.items))
            case tree.Lookbehind():
                return _form("not-after" if node.negated else "after", self.all(node.items))
            case tree.As():
                return _form("as", [spell_value(node.value), *self.all(node.items)])
            case tree.Tagged():
                tags = [replace(name, text=spell(name.text)) for name in node.names]
                return _form("tagged", self.all(tags))
            case tree.Use() | tree.Include():
                return _form(type(node).__name__.lower(), [spell(node.name)])
            case tree.Positions():
                return _form("positions", [node.kind])
            case tree.Definition():
                return Form([node.kind, self.of(node.name), *self.all(node.items)], 2, heading=2)
            case tree.Rewrite():
                previous, result = Form(self.all(node.previous)), Form(self.all(node.result))
                return _form("rewrite", [previous, self.of(node.item), result], stacked=2)
            case tree.Measure():
                settings = {"block": node.block, "smooth": node.smooth, "c": node.c}
                parts = [
                    self.of(node.name),
                    node.method,
                    _form("terms", self.all(node.terms)),
                ]
                parts += [_form(name, [_number(value)]) for name, value in settings.items()]
                return Form(["measure", *parts], indent=2, stacked=3)
        return self._fields(node)

    def _fields(self, node: tree.Node) -> Form:
        """`(keyword field…)`, where a class such as `NewSpeaker` has the keyword `new-speaker`."""
        parts: list[Part] = []
        for value in (getattr(node, field.name) for field in fields(node) if field.compare):
            for each in value if isinstance(value, tuple) else [value]:
                parts.append(quote(each) if isinstance(each, str) else self.of(each))
        return _form(re.sub(r"\B(?=[A-Z])", "-", type(node).__name__).lower(), parts)

    def _rule(self, rule: tree.Rule) -> Form:
        patterns = self._patterns(rule.condition.patterns or tree.CATCH_ALL_BODY)
        body = Form(patterns, tight=range(1, len(patterns)))
        weighted = rule.label is None
        outcome = _form("weights", self.all(rule.weights)) if weighted else spell(rule.label or "")
        parts = [body, outcome, *self._clauses(rule.condition), *self.all(rule.tests)]
        return _named(rule.name, Form(parts, stacked=2, tall=bool(rule.tests)))

    def _annotation(self, node: tree.Annotation) -> Form:
        head = [node.kind, spell(node.label), *self.all(node.items)]
        parts = [*head, *self.all(node.clauses), *self.all(node.tests)]
        return _named(node.name, Form(parts, 2, stacked=len(head), tall=bool(node.tests)))

    def _patterns(self, patterns: Iterable[tree.Pattern]) -> list[Part]:
        """A pattern that is only `(many …)` or the like is written without a second bracket."""
        parts = []
        for pattern in patterns:
            part = self.of(pattern)
            assert isinstance(part, Form)
            lone = len(part.parts) == 1 and not isinstance(pattern.items[0], _BRACKETED)
            parts.append(part.parts[0] if lone else part)
        return parts

    def _condition(self, head: Sequence[str], condition: tree.Condition) -> Form:
        end = len(head) + len(condition.patterns)
        parts = [*head, *self._patterns(condition.patterns), *self._clauses(condition)]
        indent = len(head[0]) + 2 if head else 0
        return Form(parts, indent, max(end, len(head) + 1), range(len(head) + 1, end))

    def _clauses(self, condition: tree.Condition) -> list[Part]:
        within = [] if condition.within is None else [_form("within", [str(condition.within)])]
        return [*within, *self.all(condition.clauses)]


def _spliced(items: Iterable[tree.Item]) -> Iterable[tree.Item]:
    """A sequence within a sequence is written as its items."""
    for item in items:
        if isinstance(item, tree.Pattern):
            yield from _spliced(item.items)
        else:
            yield item
