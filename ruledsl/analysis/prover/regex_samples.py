"""A guess at a text that a regex matches, for witnesses. The matcher then checks it."""

import re

import re2

from ruledsl.ir.regexes import options

_CANDIDATES = "1aAあア月 -.@"
_ATOM = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\[pP]\{[^}]*\}|\\.|."
_tokens = re.compile(
    rf"(\(\?\w*[:)]|\(\?P?<\w+>|[(|)])|([*+?]|\{{\d+,?\d*\}})\??|({_ATOM})"
).findall


def regex_sample(pattern: str) -> str:
    """It takes each first alternative, and each repetition once or as often as it must."""
    groups: list[list[list[str]]] = [[[]]]  # open groups, their alternatives, and their pieces
    for bracket, repeat, atom in _tokens(pattern):
        pieces = groups[-1][-1]
        if atom:
            pieces.append(_character(atom))
        elif repeat.startswith("{") and pieces:
            pieces[-1] = (pieces[-1] * int(repeat.strip("{}").partition(",")[0]))[:1000]
        elif bracket == "|":
            groups[-1].append([])
        elif bracket == ")" and groups[1:]:
            first = "".join(groups.pop()[0])
            groups[-1][-1].append(first)
        elif bracket and not bracket.endswith(")"):
            groups.append([[]])
    return "".join(groups[0][0])


def _character(atom: str) -> str:
    if len(atom) == 1 and atom not in "^$.":
        return atom
    try:
        return next(
            (each for each in _CANDIDATES + atom if re2.fullmatch(atom, each, options())), ""
        )
    except re2.error:  # a piece of a longer escape
        return ""
