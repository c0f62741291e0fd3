"""Finds the smallest change of brackets that makes a broken statement right."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ruledsl.syntax.automaton import RejectedError, automaton
from ruledsl.syntax.builder import Builder
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.scanner import Tokens, pair_brackets

_EFFORT = 50_000  # tokens to try for one statement, beyond the first few candidates
_MAX_BRACKETS = 8


class Repair(NamedTuple):
    """`place` is the token to blame. Each edit replaces `[start:end]` with some brackets."""

    code: str
    message: str
    place: int
    edits: tuple[tuple[int, int, str], ...]


def find_repair(tokens: Tokens, first: int, last: int, fault: int) -> tuple[Repair, str] | None:
    """A repair of the statement that was rejected at `fault`, and the statement after it."""
    size = last + 1 - first
    for repair in islice(_candidates(tokens, first, last, fault), _EFFORT // size + 5):
        kinds, words = tokens.kinds[first : last + 1], tokens.words[first : last + 1]
        for start, end, added in reversed(repair.edits):
            kinds[start - first : end - first] = words[start - first : end - first] = list(added)
        if automaton().accepts(kinds) and (corrected := _printed(" ".join(words))):
            return repair, corrected
    return None


def _printed(text: str) -> str | None:
    tokens = Tokens(text, "")
    builder = Builder(tokens)
    try:
        statements = automaton().run(tokens.kinds, 0, builder.actions)
    except RejectedError:
        return None
    return None if builder.errors else " ".join(map(format_node, statements))


def _candidates(tokens: Tokens, first: int, last: int, fault: int) -> Iterator[Repair]:
    """Likeliest first. A fault shows at or after its cause, so the search goes back from it."""
    kinds = tokens.kinds
    own = kinds[first : last + 1]
    unclosed = own.count("(") - own.count(")")
    backwards = range(min(fault, last), first - 1, -1)
    if abs(unclosed) > _MAX_BRACKETS:
        return
    if unclosed > 0:
        yield from _closings(tokens, first, last, fault, unclosed)
        for at in (at for at in backwards if kinds[at] == "("):
            yield Repair("unclosed-bracket", "this `(` is never closed", at, ((at, at + 1, ""),))
    elif unclosed < 0:
        for at in range(last, first - 1, -1):
            if kinds[at : at - unclosed] == [")"] * -unclosed:
                yield Repair(
                    "extra-bracket", "this `)` is one too many", at, ((at, at - unclosed, ""),)
                )
        for at in (at for at in backwards if at == first or kinds[at - 1] != "("):
            yield Repair("missing-bracket", "a `(` is missing here", at, ((at, at, "("),))
    else:
        yield Repair(
            "missing-colon",
            "a rule's name needs a colon after it",
            first,
            ((first + 1, first + 1, ":"),),
        )
        yield from _pairs(tokens, first, last, backwards)


def _closings(tokens: Tokens, first: int, last: int, fault: int, count: int) -> list[Repair]:
    ranked = []
    opened: list[int] = []
    for at in range(first, min(fault, last + 1)):
        if tokens.kinds[at] == "(":
            opened.append(at)
        elif tokens.kinds[at] == ")" and opened:
            opened.pop()
        if len(opened) >= count:
            bracket, after = opened[-1], at + 1
            # A line that starts no further right than an open bracket was meant to be outside it.
            outdented = (
                after <= last
                and tokens.starts_line(after)
                and tokens.columns[after] <= tokens.columns[bracket]
                and tokens.kinds[after] == "("
            )
            edits = ((after, after, ")" * count),)
            repair = Repair("unclosed-bracket", "this `(` is never closed", bracket, edits)
            ranked.append((not outdented, -at, repair))
    return [repair for *_, repair in sorted(ranked)]


def _pairs(tokens: Tokens, first: int, last: int, backwards: range) -> Iterator[Repair]:
    kinds = tokens.kinds
    partners, _ = pair_brackets(kinds[first : last + 1], first)
    for at in (at for at in backwards if at in partners):
        edits = ((at, at + 1, ""), (partners[at], partners[at] + 1, ""))
        yield Repair("surplus-brackets", "this pair of brackets is one too many", at, edits)
    for at in backwards:
        ends, end = [], at
        while end <= last and kinds[end] != ")":
            end = partners.get(end, end) + 1
            ends.append(end)
        for end in reversed(ends):
            edits = ((at, at, "("), (end, end, ")"))
            yield Repair("missing-bracket", "a pair of brackets is missing here", at, edits)
