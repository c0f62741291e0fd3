"""Error recovery: what is wrong with a rejected statement, and where the next one starts."""

from itertools import accumulate

from ruledsl.core.diagnostics import Diagnostic, did_you_mean
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.repairs import UNCLOSED, find_repair
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.slips import inline_test_hint, parts_hint, place_hint
from ruledsl.syntax.spelling import ANNOTATION_KEYWORDS, DEFINITION_KEYWORDS, OVERRIDABLE, quote
from ruledsl.syntax.tokens import ATOM, END, OPEN_STRING, PUNCTUATION, STRING, Token
from ruledsl.syntax.usage import USAGE

MAX_NESTING = 64
_MAX_REPAIRS = 100  # later errors get plainer hints, so that a hopeless file fails quickly
_DEPTH_CHANGE = {"(": 1, ")": -1}
_RULE_HINT = "a rule is name: ((PATTERN…) LABEL CLAUSE…), and a pattern is (ITEM…)"


def nesting_error(tokens: TokenList, first: int, last: int) -> Diagnostic | None:
    if last - first < MAX_NESTING:
        return None
    depths = accumulate(_DEPTH_CHANGE.get(kind, 0) for kind in tokens.kinds[first : last + 1])
    for at, depth in enumerate(depths, first):
        if depth > MAX_NESTING:
            message = f"brackets are nested more than {MAX_NESTING} deep"
            return Diagnostic(
                "too-deep", message, tokens.span(tokens[at]), "name a part as a class"
            )
    return None


def _short(text: str, limit: int = 30) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"


class Recovery:
    def __init__(self, tokens: TokenList) -> None:
        self._tokens = tokens
        self._clauses = grammar().clause_keywords
        self._repairs = 0

    def explain(self, first: int) -> tuple[Diagnostic, int]:
        """The error in the statement that starts at `first`, and the position of its last token."""
        tokens = self._tokens
        last = self._statement_end(first)
        fault, expected = grammar().rejection(tokens[first : last + 1]) or (last + 1, {END})
        error = (
            self._open_string(first, last)
            or nesting_error(tokens, first, last)
            or self._stray(first, last)
            or self._overridden(first, last, fault)
            or self._wrong_parts(first, last, fault, expected)
            or self._repaired(first, last, fault)
            or self._unclosed(first, last)
            or self._unexpected(first, min(fault, last), expected)
        )
        return error, last

    def _kind(self, position: int) -> str:
        return self._tokens.kinds[position] if position < len(self._tokens.kinds) else END

    def _statement_end(self, first: int) -> int:
        """The brackets cannot be trusted here, so the layout helps to find the next statement."""
        tokens = self._tokens
        depth = 0
        for at in range(first + 1, len(tokens.kinds)):
            depth += _DEPTH_CHANGE.get(tokens.kinds[at - 1], 0)
            new_line = tokens.starts_line(at)
            at_margin = new_line and tokens[at].column <= tokens[first].column
            if (new_line or depth <= 0) and self._starts_statement(at, depth, at_margin):
                return at - 1
        return len(tokens.kinds) - 1

    def _starts_statement(self, at: int, depth: int, at_margin: bool) -> bool:
        previous, kind, following = map(self._kind, range(at - 1, at + 2))
        if kind == ")" or previous == ":":
            return False
        if kind != "(":
            return following == ":" or (at_margin and depth <= 0 and following == "(")
        if previous != ")" and not self._tokens.starts_line(at):
            return False
        defines = following in grammar().statement_keywords and following != "test"
        if at_margin and (depth <= 0 or defines or following == "(" == self._kind(at + 2)):
            return True
        last = self._tokens.end_of_statement(at)
        return depth <= MAX_NESTING and not grammar().rejection(self._tokens[at : last + 1])

    def _error(self, code: str, message: str, position: int, hint: str) -> Diagnostic:
        return Diagnostic(code, message, self._tokens.span(self._tokens[position]), hint)

    def _open_string(self, first: int, last: int) -> Diagnostic | None:
        tokens = self._tokens
        if OPEN_STRING not in tokens.kinds[first : last + 1]:
            return None
        at = tokens.kinds.index(OPEN_STRING, first)
        # With one quote missing, the later ones on the line pair up wrongly, around brackets.
        for earlier in range(first, at):
            same_line = tokens[earlier].line == tokens[at].line
            if same_line and tokens.kinds[earlier] == STRING and tokens[earlier].value[-2] in "( ":
                at = earlier
                break
        hint = r'end it with " on the same line; inside it, write \" for a quote and \n for a break'
        if "”" in tokens[at].value:
            hint = 'it starts with ", so it must end with " and not ”'
        return self._error("unclosed-string", "this string is never closed", at, hint)

    def _stray(self, first: int, last: int) -> Diagnostic | None:
        """Something that no statement starts with."""
        kinds, word = self._tokens.kinds[first : last + 1], self._tokens[first].value
        if kinds[0] == ")":
            hint = "the statement before it is already closed: remove it"
            return self._error("extra-bracket", "this `)` closes nothing", first, hint)
        if kinds[0] != "(" and kinds[1:2] not in (["("], [":"]):
            hint = "a comment starts with `;`, and a rule with `(` or `name:`"
            return self._error("stray-text", f"`{_short(word)}` is outside any rule", first, hint)
        if kinds[1:] == [":"]:
            return self._error("syntax", "no rule follows this name", first, _RULE_HINT)
        closed_early = kinds[1:2] == ["test"] and kinds.count(")") > kinds.count("(")
        if kinds[0] == "(" and (closed_early or self._kind(first + 1) in self._clauses):
            message = f"this `{kinds[1]}` is outside any rule"
            hint = "it goes after a rule's label: is there a `)` too many before it?"
            return self._error("misplaced-clause", message, first + 1, hint)
        return None

    def _overridden(self, first: int, last: int, fault: int) -> Diagnostic | None:
        """The statement would be right, had no class taken the name of one of its keywords."""
        tokens, terminals = self._tokens, grammar().terminals
        statement = tokens[first : last + 1]
        names = [
            at
            for at in range(first + 1, last)
            if tokens.kinds[at - 1 : at + 1] == ["(", ATOM] and tokens[at].value in OVERRIDABLE
        ]
        for at in names:
            statement[at - first] = Token(terminals[tokens[at]], tokens[at].value, at, 0, 0)
        if not names or grammar().rejection(statement):
            return None
        blamed = max((at for at in names if at <= fault), default=names[0])
        word = tokens[blamed].value
        message = f"`{word}` is no keyword here, since a class or feature has that name"
        hint = f"to write {USAGE[word].form}, rename that class or feature"
        return self._error("overridden-keyword", message, blamed, hint)

    def _wrong_parts(
        self, first: int, last: int, fault: int, expected: set[str]
    ) -> Diagnostic | None:
        """The brackets pair up, but a form has the wrong things in it."""
        if fault > last or self._tokens.end_of_statement(first) != last:
            return None
        kind, opened = self._kind(fault), self._enclosing(first, fault)
        head, outer = self._kind(opened + 1), self._enclosing(first, opened)
        statement = self._kind(first + (1 if self._kind(first) == "(" else 3))
        if head == "regex" and kind == ATOM and self._kind(fault + 1) == ")":
            return None  # it lacks only its quotes
        hint = parts_hint(head) if fault > opened + 1 else None
        if statement in ANNOTATION_KEYWORDS:
            if head == "test" and (fault > opened + 2 and kind != "("):
                hint = inline_test_hint(statement)
            elif head == statement and fault == opened + 2:
                hint = f"a {head}'s name comes first: {USAGE[head].form}"
            elif (
                kind in (ATOM, STRING)
                and ATOM not in expected
                and (
                    head == statement
                    or (fault == opened + 1 and self._kind(outer + 1) == statement)
                )
            ):
                keywords = grammar().clause_keywords | {"test"}
                if not did_you_mean(self._tokens[fault].value, sorted(keywords)):
                    hint = f"the items of a {statement} go ahead of its clauses and tests"
            elif (
                outer == opened - 1
                and self._kind(self._enclosing(first, outer) + 1) == statement
                and self._kind(self._tokens.end_of_statement(opened) + 1) == "("
            ):
                hint = "an item has no gaps: put patterns with gaps in a clause, (also (A)(B))"
        return self._syntax_error(fault, hint) if hint else None

    def _repaired(self, first: int, last: int, fault: int) -> Diagnostic | None:
        self._repairs += 1
        found = self._repairs <= _MAX_REPAIRS and find_repair(self._tokens, first, last, fault)
        if not found:
            return None
        cause, position, corrected = found
        return self._error(*cause, position, f"write {_short(corrected, 200)}")

    def _unclosed(self, first: int, last: int) -> Diagnostic | None:
        unclosed = self._tokens.open_brackets(first, last + 1)
        if not unclosed:
            return None
        hint = f"this statement lacks {len(unclosed)} `)`"
        return self._error(*UNCLOSED, unclosed[-1], hint)

    def _unexpected(self, first: int, fault: int, expected: set[str]) -> Diagnostic:
        kind, word = self._kind(fault), _short(self._tokens[fault].value)
        opened = self._enclosing(first, fault)
        head = self._kind(opened + 1)
        if "weights" in expected and kind in (*self._clauses, "test"):
            return self._error("missing-label", "this rule has no label", opened, _RULE_HINT)
        if kind == ")" and head == "(" and ATOM in expected and opened in (first, first + 2):
            return self._error("missing-label", "this rule has no label", fault, _RULE_HINT)
        if kind == ")" and head == "test" and opened == first and ATOM in expected:
            message = "a test outside a rule needs the label that it expects"
            return self._error("missing-label", message, fault, 'write (test "TEXT" LABEL)')
        if kind == ATOM and STRING in expected and ATOM not in expected:
            hint = f"write {quote(word)}"
            return self._error("missing-quotes", "this text needs quotes", fault, hint)
        keywords = sorted(expected & grammar().keywords)
        after_name = keywords == sorted(ANNOTATION_KEYWORDS)
        if after_name and word not in USAGE and not did_you_mean(word, keywords):
            keywords = []  # a rule is likelier than a tag
        if keywords and ATOM not in expected and kind not in (*PUNCTUATION, STRING):
            return self._wrong_keyword(fault, keywords)

        hint = f"the form is {USAGE[head].form}" if head in USAGE else _RULE_HINT
        if kind == ":":
            hint = "a colon follows a rule's name; elsewhere, put the word with it in quotes"
        elif kind == ATOM and head == "(" and self._kind(fault - 1) == ATOM:
            hint = "a label with a space in it needs quotes"
        elif kind == STRING and "also" in expected:
            hint = f"after the label, a pattern goes in a clause: (also ({word} …))"
        elif kind == STRING and head in DEFINITION_KEYWORDS and fault == opened + 2:
            hint = "a name has no quotes, and so no spaces"
        elif head == "test" and opened != first and ")" in expected and kind != "(":
            hint = "inside a rule, a test has one text and no label"
            hint += f": add another, (test {word})" if kind == STRING else ""
        elif (outer := self._kind(self._enclosing(first, opened) + 1)) in self._clauses and (
            head not in USAGE and not self._has_label(first, opened)
        ):
            hint = f"({outer} …) is a clause, and goes after the rule's label"
        return self._syntax_error(fault, hint)

    def _syntax_error(self, fault: int, hint: str) -> Diagnostic:
        kind, word = self._kind(fault), _short(self._tokens[fault].value)
        message = "something is missing before this `)`" if kind == ")" else f"unexpected `{word}`"
        return self._error("syntax", message, fault, hint)

    def _wrong_keyword(self, fault: int, keywords: list[str]) -> Diagnostic:
        word = _short(self._tokens[fault].value)
        hint = did_you_mean(word, keywords)
        if word in USAGE:
            code, message = "misplaced-clause", f"`{word}` cannot stand here"
            hint = place_hint(word)
        else:
            code, message = "unknown-keyword", f"`{word}` is not a keyword"
        if not hint:
            hint = f"expected {', '.join(keywords)}"
            hint = f"{hint}, or a rule: ((PATTERN…) LABEL)" if "class" in keywords else hint
        return self._error(code, message, fault, hint)

    def _has_label(self, first: int, position: int) -> bool:
        """Whether the rule's body is closed before `position`. Other statements have no body."""
        body = first + (1 if self._kind(first) == "(" else 3)
        return self._kind(body) != "(" or self._tokens.end_of_statement(body) < position

    def _enclosing(self, first: int, position: int) -> int:
        return max(self._tokens.open_brackets(first, position), default=first)
