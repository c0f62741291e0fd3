"""Lark's LALR parser for `grammar/ruledsl.lark`, and the keywords that the grammar defines."""

from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, UnexpectedToken

from ruledsl.core.diagnostics import Diagnostic
from ruledsl.syntax.builder import TreeBuilder
from ruledsl.syntax.tokens import ATOM, END, PUNCTUATION, Token
from ruledsl.syntax.tree import Statement


class Grammar:
    def __init__(self) -> None:
        text = files("ruledsl.grammar").joinpath("ruledsl.lark").read_text(encoding="utf-8")
        self._builder = TreeBuilder()
        self.lark = Lark(
            text, parser="lalr", lexer="basic", keep_all_tokens=True, transformer=self._builder
        )
        fixed = [each for each in self.lark.terminals if each.pattern.type == "str"]
        self.terminals = {each.pattern.value: each.name for each in fixed}  # Lark's names, by kind
        self._kinds = {each.name: each.pattern.value for each in fixed}
        self.keywords = frozenset(self.terminals).difference(PUNCTUATION)
        self.statement_keywords = self._keywords_after("(")
        self.clause_keywords = self._keywords_after("(((a)) label (") - {"test"}

    def parse(self, tokens: list[Token], file: str) -> tuple[list[Statement], list[Diagnostic]]:
        """Statements, and the errors in their values. Raises Lark's `UnexpectedToken`."""
        self._builder.reset(tokens, file)
        parser: Any = self.lark.parse_interactive()
        for token in tokens:
            # Keywords are contextual: where the grammar does not expect one, it is an atom.
            is_atom = token.value in self.keywords and token.type not in parser.choices()
            parser.feed_token(token.update(ATOM) if is_atom else token)
        return parser.feed_eof(), self._builder.errors

    def rejection(self, tokens: list[Token]) -> tuple[int, set[str]] | None:
        """The position of the first syntax error, if any, and the kinds expected there."""
        try:
            self.parse(tokens, "")
        except UnexpectedToken as error:
            at = tokens[-1].start_pos + 1 if error.token.type == END else error.token.start_pos
            return at, {self._kinds.get(name, name) for name in error.expected}
        return None

    def _keywords_after(self, prefix: str) -> frozenset[str]:
        tokens: Any = self.lark.lex(prefix)
        _, expected = self.rejection(list(tokens)) or (0, set())
        return self.keywords & expected


grammar = cache(Grammar)  # built on first use, since a run from the cache parses nothing
