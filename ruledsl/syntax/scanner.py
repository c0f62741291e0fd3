"""Text to tokens, held as parallel lists so that a large file makes no object per token."""

import re
from itertools import accumulate, compress, repeat
from operator import not_, sub
from typing import NamedTuple

from ruledsl.core.diagnostics import Span
from ruledsl.syntax.automaton import ATOM, PUNCTUATION, STRING, automaton
from ruledsl.syntax.spelling import plain_lines

COMMENT, OPEN_STRING = "COMMENT", "OPEN_STRING"

_TWINS = str.maketrans("（）：；“”＂", '():;"""')
_HAS_TWIN = re.compile("[（）：；“”＂]")
_TWIN = re.compile(
    r"""(?P<kept> "(?:[^"\\\n]|\\.)*+"? | ;.* )
      | [“”＂] (?P<inside> (?:[^"“”＂\\\n]|\\.)*+ ) (?P<close> ["“”＂]? )
      | (?<![^\s\ufeff()（）"“”＂]) ； (?P<comment> .* )
      | [（）：]""",
    re.VERBOSE,
)


class Comment(NamedTuple):
    text: str
    line: int
    column: int
    place: int  # of the token that follows


def _ascii_twin(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    if match["inside"] is not None:
        return '"' + match["inside"] + match["close"].translate(_TWINS)
    return match[0][0].translate(_TWINS) + (match["comment"] or "")


class Tokens:
    """Any text can be scanned. A token is known by its place in the lists."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        text = plain_lines(text)
        if _HAS_TWIN.search(text):
            text = _TWIN.sub(_ascii_twin, text)
        pieces = automaton().token.split(text)  # white space and tokens in turn
        self.words: list[str] = pieces[1::2]
        kinds = {word: _kind(word) for word in set(self.words)}
        self.kinds = list(map(kinds.__getitem__, self.words))

        breaks = map(str.count, pieces[:-1:2], repeat("\n"))
        self.lines = list(accumulate(breaks, initial=1))[1:]
        margins = [0, *accumulate((len(line) + 1 for line in text.split("\n")), initial=-1)]
        offsets = list(accumulate(map(len, pieces)))[:-1:2]
        self.columns: list[int] = list(map(sub, offsets, map(margins.__getitem__, self.lines)))

        self.comments: list[Comment] = []
        if COMMENT in kinds.values():
            self._set_comments_aside()
        self._partners, self.depth = pair_brackets(self.kinds)

    def span(self, first: int, last: int) -> Span:
        lines, columns = self.lines, self.columns
        end = columns[last] + len(self.words[last])
        return tuple.__new__(Span, (self.file, lines[first], columns[first], lines[last], end))

    def end_of_statement(self, first: int) -> int:
        """The bracket that closes the one at `first`, or after `name:` there. Else `first`."""
        return self._partners.get(first if self.kinds[first] == "(" else first + 2, first)

    def starts_line(self, place: int) -> bool:
        return place == 0 or self.lines[place - 1] < self.lines[place]

    def _set_comments_aside(self) -> None:
        is_comment = list(map(COMMENT.__eq__, self.kinds))
        for earlier, at in enumerate(compress(range(len(is_comment)), is_comment)):
            text = self.words[at][1:].rstrip()
            self.comments.append(Comment(text, self.lines[at], self.columns[at], at - earlier))
        is_code = list(map(not_, is_comment))
        self.words, self.kinds = (list(compress(x, is_code)) for x in (self.words, self.kinds))
        self.lines, self.columns = (list(compress(x, is_code)) for x in (self.lines, self.columns))


def pair_brackets(kinds: list[str], first: int = 0) -> tuple[dict[int, int], int]:
    """Where each opening bracket is closed, if it is, and the greatest depth of a pair."""
    opened: list[int] = []
    partners, deepest = {}, 0
    for place, kind in enumerate(kinds, first):
        if kind == "(":
            opened.append(place)
        elif kind == ")" and opened:
            if len(opened) > deepest:
                deepest = len(opened)
            partners[opened.pop()] = place
    return partners, deepest


def _kind(word: str) -> str:
    if word[0] == '"':
        return STRING if automaton().string.fullmatch(word) else OPEN_STRING
    if word[0] == ";":
        return COMMENT
    return word if word in PUNCTUATION or word in automaton().keywords else ATOM
