"""Finds the smallest change of brackets that makes a broken statement right."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lark import UnexpectedToken

from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import OVERRIDABLE
from ruledsl.syntax.tokens import Token

# Larger limits repair more statements, and make a hopeless file fail more slowly.
_EFFORT = 50_000  # tokens to try for one statement, beyond the first few candidates
_MAX_BRACKETS = 8  # missing or surplus

UNCLOSED = "unclosed-bracket", "this `(` is never closed"
_UNOPENED = "missing-bracket", "a `(` is missing here"
_EXTRA = "extra-bracket", "this `)` is one too many"
_MISSING_PAIR = "missing-bracket", "a pair of brackets is missing here"
_EXTRA_PAIR = "surplus-brackets", "this pair of brackets is one too many"
_MISSING_COLON = "missing-colon", "a rule's name needs a colon after it"

Cause = tuple[str, str]  # a diagnostic's code and message
Edit = tuple[int, int, str]  # replaces the tokens `[start:end]` with this punctuation
Repair = tuple[Cause, int, list[Edit]]  # with the position of the token to blame


def find_repair(
    tokens: TokenList, first: int, last: int, fault: int
) -> tuple[Cause, int, str] | None:
    """Why the statement was rejected at `fault`, the token to blame, and the repaired text."""
    limit = _EFFORT // (last + 1 - first) + 5
    for cause, blamed, edits in islice(_candidates(tokens, first, last, fault), limit):
        if any(tokens.kinds[end] in OVERRIDABLE for start, end, _ in edits if start < end <= last):
            continue  # without its bracket, the keyword would pass as a name
        edited = tokens[first : last + 1]
        for start, end, added in reversed(edits):
            marks = [Token(grammar().terminals[mark], mark, start, 0, 0) for mark in added]
            edited[start - first : end - first] = marks
        with suppress(UnexpectedToken):
            statements, errors = grammar().parse(edited, "")
            if statements and not errors:
                return cause, blamed, " ".join(map(format_node, statements))
    return None


def _candidates(tokens: TokenList, first: int, last: int, fault: int) -> Iterator[Repair]:
    """Likeliest first. A fault shows at or after its cause, so the search goes back from it."""
    kinds = tokens.kinds
    own = kinds[first : last + 1]
    unclosed = own.count("(") - own.count(")")
    backwards = range(min(fault, last), first - 1, -1)
    if abs(unclosed) > _MAX_BRACKETS:
        return
    if unclosed > 0:
        yield from _closings(tokens, first, last, fault, unclosed)
        yield from ((UNCLOSED, at, [(at, at + 1, "")]) for at in backwards if kinds[at] == "(")
    elif unclosed < 0:
        for at in range(last, first - 1, -1):
            if kinds[at : at - unclosed] == [")"] * -unclosed:
                yield _EXTRA, at, [(at, at - unclosed, "")]
        for at in backwards:
            if at == first or kinds[at - 1] != "(":
                yield _UNOPENED, at, [(at, at, "(")]
    else:
        yield _MISSING_COLON, first, [(first + 1, first + 1, ":")]
        yield from _pairs(tokens, last, backwards)


def _closings(tokens: TokenList, first: int, last: int, fault: int, count: int) -> list[Repair]:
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
                and tokens[after].column <= tokens[bracket].column
                and tokens.kinds[after] == "("
            )
            repair = UNCLOSED, bracket, [(after, after, ")" * count)]
            ranked.append((not outdented, -at, repair))
    return [repair for *_, repair in sorted(ranked)]


def _pairs(tokens: TokenList, last: int, backwards: range) -> Iterator[Repair]:
    for at in backwards:
        if (closer := tokens.closers.get(at, last + 1)) <= last:
            yield _EXTRA_PAIR, at, [(at, at + 1, ""), (closer, closer + 1, "")]
    for at in backwards:
        ends, end = [], at
        while end <= last and tokens.kinds[end] != ")":
            end = tokens.closers.get(end, end) + 1
            ends.append(end)
        for end in reversed(ends):
            yield _MISSING_PAIR, at, [(at, at, "("), (end, end, ")")]
