"""Text to Lark's tokens. Any text can be scanned, so that every error in it can be reported."""

import re
from collections.abc import Iterator
from functools import cache

from ruledsl.core.diagnostics import Span
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.spelling import DEFINITION_KEYWORDS, OVERRIDABLE, plain_lines
from ruledsl.syntax.tokens import ATOM, COMMENT, OPEN_STRING, STRING, Token

# Punctuation as a Japanese input method types it. Strings and comments keep theirs.
_TO_ASCII = str.maketrans("（）：；“”＂", '():;"""')
_HAS_FULL_WIDTH = re.compile("[（）：；“”＂]")
_FULL_WIDTH = re.compile(
    r"""(?P<kept> "(?:[^"\\\n]|\\.)*+"? | ;.* )
      | [“”＂] (?P<inside> (?:[^"“”＂\\\n]|\\.)*+ ) (?P<close> ["“”＂]? )
      | (?<![^\s\ufeff()（）"“”＂]) ； (?P<comment> .* )
      | [（）：]""",
    re.VERBOSE,
)


def _to_ascii(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    if match["inside"] is not None:
        return '"' + match["inside"] + match["close"].translate(_TO_ASCII)
    return match[0][0].translate(_TO_ASCII) + (match["comment"] or "")


@cache
def _token_pattern() -> re.Pattern[str]:
    """The grammar's terminals, and a string left open. Lark's own lexer takes twice as long."""
    terminal = grammar().lark.get_terminal
    groups = [f"(?P<{name}>{terminal(name).pattern.value})" for name in (STRING, ATOM, COMMENT)]
    return re.compile("|".join(["[():]", *groups, f'(?P<{OPEN_STRING}>".*)']))


class TokenList(list[Token]):
    """A file's tokens, without its comments. `defined` has the names that other files define."""

    def __init__(self, text: str, file: str, defined: frozenset[str] = frozenset()) -> None:
        self.file = file
        self.kinds: list[str] = []
        self.comments: list[Token] = []  # each has the position of the token after it
        self.closers: dict[int, int] = {}  # the position of the `)` that matches each `(`
        text = plain_lines(text)
        if _HAS_FULL_WIDTH.search(text):
            text = _FULL_WIDTH.sub(_to_ascii, text)
        terminals, pattern = grammar().terminals, _token_pattern()
        opened = []
        for line, source in enumerate(text.split("\n"), 1):
            for match in pattern.finditer(source):
                word, column, at = match[0], match.start() + 1, len(self)
                kind = word if word in terminals else match.lastgroup or ""
                if kind == COMMENT:
                    self.comments.append(Token(COMMENT, word.rstrip(), at, line, column))
                    continue
                if kind == "(":
                    opened.append(at)
                elif kind == ")" and opened:
                    self.closers[opened.pop()] = at
                self.kinds.append(kind)
                self.append(Token(terminals.get(kind, kind), word, at, line, column))
        present = OVERRIDABLE.intersection(self.kinds)
        self.overridden_keywords = present and present.intersection(self._defined_names())
        if names := self.overridden_keywords | (present & defined):
            for at, kind in enumerate(self.kinds):
                if kind in names:
                    self.kinds[at] = self[at].type = ATOM

    def _defined_names(self) -> Iterator[str]:
        """Of classes and features. A measure's name cannot stand in a pattern."""
        first = 0
        while first + 2 < len(self):
            bracket, keyword = self.kinds[first : first + 2]
            if bracket == "(" and keyword in DEFINITION_KEYWORDS and keyword != "measure":
                yield self[first + 2].value
            first = self.closers.get(first, first) + 1

    def span(self, token: Token) -> Span:
        return Span(self.file, token.line, token.column, token.line, token.column + len(token))

    def end_of_statement(self, first: int) -> int:
        """The bracket that closes the one at `first`, or after `name:` there. Else `first`."""
        return self.closers.get(first if self.kinds[first] == "(" else first + 2, first)

    def open_brackets(self, first: int, end: int) -> list[int]:
        """Those from `first` on that are still open at `end`, outermost first."""
        openers = (at for at in range(first, end) if self.kinds[at] == "(")
        return [at for at in openers if self.closers.get(at, end) >= end]

    def starts_line(self, at: int) -> bool:
        return at == 0 or self[at - 1].line != self[at].line
