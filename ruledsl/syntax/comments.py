"""Attaches each comment and blank line to a statement, where the printer will find it."""

from collections.abc import Iterable, Sequence

from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import occurrence_keys
from ruledsl.syntax.tokens import PUNCTUATION, Token
from ruledsl.syntax.tree import Note, RuleFile, Statement, Trivia

ParsedStatement = tuple[Statement, int, int]  # with the positions of its first and last tokens
_PLAIN, _SPACED = Trivia(), Trivia(spaced=True)


def attach_comments(tree: RuleFile, parsed: Sequence[ParsedStatement], tokens: TokenList) -> None:
    pending = tokens.comments[::-1]
    above: list[Token] = []
    previous_line = 0
    for statement, first, last in parsed:
        while pending and pending[-1].start_pos <= first:
            above.append(pending.pop())
        line, end_line = tokens[first].line, tokens[last].line
        spaced = (above[0].line if above else line) > previous_line + 1
        statement.trivia = _SPACED if spaced else _PLAIN
        if above:
            *paragraphs, statement.comments = _paragraphs(above, line)
            if paragraphs and statement is tree.statements[0]:
                tree.comments = paragraphs.pop(0)
            statement.trivia = Trivia(spaced, tuple(paragraphs))
        inside = []
        while pending and _belongs(pending[-1], last, end_line):
            inside.append(pending.pop())
        if len(inside) == 1 and inside[0].start_pos > last:
            statement.remark = inside[0][1:]
        elif inside:
            notes = tuple(_notes(inside, tokens, first, last))
            statement.trivia = statement.trivia._replace(notes=notes)
        above, previous_line = [], end_line
    if pending:
        spaced = pending[-1].line > previous_line + 1
        tree.trivia = Trivia(spaced, tuple(_paragraphs(pending[::-1], 0)[:-1]))


def _belongs(comment: Token, last: int, end_line: int) -> bool:
    return comment.start_pos <= last or (comment.start_pos == last + 1 and comment.line == end_line)


def _paragraphs(comments: Iterable[Token], next_line: int) -> list[tuple[str, ...]]:
    """Runs of adjacent lines. The last is the run that touches `next_line`, and may be empty."""
    runs: list[list[str]] = []
    line = -1
    for comment in comments:
        if comment.line != line + 1:
            runs.append([])
        runs[-1].append(comment[1:])
        line = comment.line
    if next_line != line + 1:
        runs.append([])
    return [tuple(run) for run in runs]


def _notes(comments: Iterable[Token], tokens: TokenList, first: int, last: int) -> Iterable[Note]:
    """Ties comments to words, since brackets move when a statement is laid out afresh."""
    positions = [at for at in range(first, last) if tokens.kinds[at] not in PUNCTUATION]
    words = occurrence_keys(tokens[at].value for at in positions)
    following = 0
    for comment in comments:
        while following < len(positions) and positions[following] < comment.start_pos:
            following += 1
        before = comment.start_pos - 1
        ends_line = tokens[before].line == comment.line and tokens.kinds[before] != "("
        after = ends_line or following == len(positions)
        yield Note(comment[1:], *words[following - after], after)
