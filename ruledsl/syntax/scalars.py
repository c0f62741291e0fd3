"""Reads strings and numbers from their tokens, and collects the errors in them."""

import json
import re
import threading
from typing import Any, get_args, get_type_hints
from unicodedata import normalize

from lark import Transformer

from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.syntax import tree
from ruledsl.syntax.spelling import (
    JSON_NUMBER,
    unquote,
)
from ruledsl.syntax.tokens import Token

MAX_NUMBER = 1_000_000
MAX_VALUE = 10**15  # whole numbers up to here are exact in any reader of JSON
SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE = re.compile("[0-9]{1,20}")
_DECIMAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
# A regex's own escapes. JSON reads \b as a backspace, where the author meant a word boundary.
_REGEX_ESCAPE = re.compile(r'(?P<json>\\(?:["\\/fnrt]|u[0-9a-fA-F]{4}))|\\.')

Children = list[Any]


class ScalarBuilder(Transformer[Token, Any], threading.local):
    """Lark keeps one builder for all parses, so its state is local to the thread."""

    def reset(self, tokens: list[Token], file: str) -> None:
        self._tokens, self._file = tokens, file
        self.errors: list[Diagnostic] = []

    def value(self, children: Children) -> tree.Value:
        word = children[0].value
        if not JSON_NUMBER.fullmatch(word):
            return self._text(children[0])
        if abs(float(word)) > MAX_VALUE:
            message = f"a number that is a value must be within ±{MAX_VALUE:,}"
            self._error("bad-number", message, self._span(*children), "in quotes, it is text")
            return 0
        number: int | float = json.loads(word)
        return number

    def regex(self, children: Children) -> tree.Regex:
        token, span = children[2], self._span(*children)
        own = next((found for found in _REGEX_ESCAPE.finditer(token) if not found["json"]), None)
        if own is None:
            return tree.Regex(self._text(token), span=span)
        doubled = _REGEX_ESCAPE.sub(lambda found: found["json"] or "\\" + found[0], token.value)
        message = f"`{own[0]}` needs two backslashes, since the string takes one for itself"
        self._error(
            "bad-escape", message, self._escape_span(token, own.start()), f"write {doubled}"
        )
        return tree.Regex("", span=span)

    def _text(self, token: Token) -> str:
        word: str = token.value
        try:
            text = unquote(word)
        except json.JSONDecodeError as error:
            at = word.rindex("\\", 0, error.pos + 1)
            span = self._escape_span(token, at)
            hint = r"write \\ for a backslash; the escapes are JSON's, such as \" \n \u3042"
            self._error("bad-escape", f"`{word[at : at + 2]}` is not a valid escape", span, hint)
            return word
        if "\\u" in word and (half := SURROGATE.search(text)):
            message = f"\\u{ord(half[0]):04x} is half of a character (a lone surrogate)"
            hint = r"type the character itself, or give both halves, as in \ud83d\ude00"
            self._error("bad-escape", message, self._span(token), hint)
        return text

    def _whole(self, token: Token, what: str, least: int) -> int:
        word = normalize("NFKC", token.value)
        if _WHOLE.fullmatch(word) and least <= int(word) <= MAX_NUMBER:
            return int(word)
        message = f"{what} needs a whole number from {least} to {MAX_NUMBER:,}"
        hint = "write it in digits, such as 3"
        if what in ("`earlier`", "`later`") and word[0].isalpha():
            hint = f"a pattern needs brackets: ({what.strip('`')} ({word}))"
        self._error("bad-number", message, self._span(token), hint)
        return least

    def _decimal(self, token: Token, what: str) -> float:
        word = normalize("NFKC", token.value).replace("−", "-")
        if _DECIMAL.fullmatch(word) and abs(float(word)) <= MAX_NUMBER:
            return float(word)
        message = f"{what} must be a number from -{MAX_NUMBER:,} to {MAX_NUMBER:,}"
        self._error("bad-number", message, self._span(token), "such as 2, -0.35 or 1e-3")
        return 0.0

    def _choice(self, token: Token, node: type[tree.Node], field: str) -> Any:
        word, choices = token.value, get_args(get_type_hints(node)[field])
        if word not in choices:
            message = f"expected {' or '.join(f'`{choice}`' for choice in choices)}"
            hint = did_you_mean(word, choices) or f"`{word}` is neither"
            self._error("unknown-option", message, self._span(token), hint)
        return word

    def _span(self, *children: Any) -> Span:
        first, last = children[0], children[-1]
        span = self._file, first.line, first.column, last.line, last.column + len(last)
        return tuple.__new__(Span, span)  # twice as fast as Span(…)

    def _escape_span(self, token: Token, at: int) -> Span:
        return Span(self._file, token.line, token.column + at, token.line, token.column + at + 2)

    def _error(self, code: str, message: str, span: Span, hint: str) -> None:
        self.errors.append(Diagnostic(code, message, span, hint))
