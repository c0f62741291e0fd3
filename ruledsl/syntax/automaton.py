"""The grammar's LALR automaton: Lark builds the table, and one tight loop runs it.

Lark's own loop makes an object for every token and is several times slower on large files. The
tests check that the two accept the same texts.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, Token
from lark.lark import PostLex
from lark.parsers.lalr_analysis import Shift

# A token's kind is one of these, or else its own text: a bracket, a colon or a keyword.
ATOM, STRING, END = "ATOM", "STRING", "$END"
PUNCTUATION = ("(", ")", ":")

# Makes a node from its children and the places of its first and last tokens.
Action = Callable[[list[Any], int, int], Any]


class Reduction(NamedTuple):
    size: int
    symbol: str
    action: str | None  # None leaves the children to the enclosing rule


class RejectedError(Exception):
    """The token at `place` is not one of the kinds `expected`."""

    def __init__(self, place: int, expected: frozenset[str]) -> None:
        self.place = place
        self.expected = expected


class _WholeAtoms(PostLex):
    """Where no atom is expected, Lark would otherwise read `(usewords)` as `(use words)`."""

    always_accept = (ATOM,)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


def grammar(strict: bool = False) -> Lark:
    text = files("ruledsl.grammar").joinpath("ruledsl.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer="contextual", postlex=_WholeAtoms(), strict=strict)


class Automaton:
    def __init__(self, lark: Lark) -> None:
        patterns = {terminal.name: terminal.pattern for terminal in lark.terminals}
        fixed = {name: found.value for name, found in patterns.items() if found.type == "str"}
        self.keywords = frozenset(fixed.values()).difference(PUNCTUATION)
        self.string = re.compile(patterns[STRING].value)
        # A string left open is a token too, so that it can be reported.
        tokens = [r"[():]", *(patterns[name].value for name in (STRING, ATOM, "COMMENT")), '".*']
        self.token = re.compile(f"({'|'.join(tokens)})")

        table = lark.parse_interactive("").parser_state.parse_conf
        self._start, self._accept = table.start_state, table.end_state
        self._moves: dict[int, dict[str, Any]] = {}
        self._jumps: dict[int, dict[str, int]] = {}
        self._expected: dict[int, frozenset[str]] = {}
        for state, row in table.states.items():
            moves, jumps = {}, {}
            for symbol, (verb, target) in row.items():
                if symbol in patterns or symbol == END:
                    moves[fixed.get(symbol, symbol)] = target if verb is Shift else _reduce(target)
                else:
                    jumps[str(symbol)] = target
            self._expected[state] = frozenset(moves)
            if ATOM in moves:  # the contextual lexer: a keyword that is not expected is an atom
                moves = dict.fromkeys(self.keywords, moves[ATOM]) | moves
            self._moves[state], self._jumps[state] = moves, jumps

    def run(
        self, kinds: Sequence[str], first: int = 0, actions: Mapping[str, Action] | None = None
    ) -> list[Any]:
        """The nodes that `kinds` spell. Tokens are numbered from `first`, and an action gets an
        atom or a string as its number. Without `actions` this only checks the syntax."""
        moves, jumps, expected = self._moves, self._jumps, self._expected
        state, accept = self._start, self._accept
        values: list[Any] = []
        stack: list[tuple[int, int, int]] = []  # per symbol: the state, values and place before it
        for place, kind in enumerate([*kinds, END], first):
            move = moves[state].get(kind)
            while type(move) is Reduction:
                size, symbol, action = move
                if size > 1:
                    del stack[1 - size :]
                elif not size:
                    stack.append((state, len(values), place))
                state, height, start = stack[-1]
                if action and actions:
                    values[height:] = (actions[action](values[height:], start, place - 1),)
                state = jumps[state][symbol]
                if state == accept:
                    return values
                move = moves[state].get(kind)
            if move is None:
                break
            stack.append((state, len(values), place))
            if kind in (STRING, ATOM) or kind not in expected[state]:
                values.append(place)
            state = move
        raise RejectedError(place, expected[state])

    def accepts(self, kinds: Sequence[str]) -> bool:
        try:
            self.run(kinds)
        except RejectedError:
            return False
        return True


def _reduce(rule: Any) -> Reduction:
    symbol = str(rule.origin.name)
    inline = symbol.startswith("_") or symbol == "start"
    return Reduction(len(rule.expansion), symbol, None if inline else str(rule.alias or symbol))


@cache
def automaton() -> Automaton:
    return Automaton(grammar())
