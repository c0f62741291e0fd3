"""Where a statement matched, as the pages highlight it."""

from collections.abc import Sequence

from ruledsl.core.turn import Turn
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result

# The row that it is in, where it starts and ends in code points, and its class.
Mark = tuple[int, int, int, str | None]


def find_marks(results: Sequence[Result], row: int, statement: int) -> list[Mark]:
    """In this row, and in the others that the statement rests on."""
    return [
        (row + distance, *_offsets(results[row + distance].turn, match), match.class_name)
        for distance, matches in results[row].evidence(statement).items()
        for match in matches
    ]


def _offsets(turn: Turn, match: Match) -> tuple[int, int]:
    """In the text as `shown`, which for a list of features is `(a b c)`."""
    if turn.features is None:
        return match.start, match.end
    start = 1 + sum(len(feature) + 1 for feature in turn.features[: match.start])
    return start, start + len(match.text)
