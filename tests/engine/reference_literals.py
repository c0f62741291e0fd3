"""The specification of literals."""

from functools import cache

from ruledsl.compiler.literals import Spelling, read_literal
from ruledsl.core.text import fold
from ruledsl.features.morpheme import MATCHES_BY_BASE

from .reference_positions import is_anchor

read = cache(read_literal)


@cache
def texts_of(run):
    *head, last = (word for word in run if not is_anchor(word))
    finals = [last.text] + [last.base] * bool(last.flags & MATCHES_BY_BASE)
    return {fold(" ".join([*(word.text for word in head), final])) for final in finals}


@cache
def runs_from(positions, at):
    """Each run that starts and ends with a morpheme, with its texts."""
    runs = [positions[at:end] for end in range(at + 1, len(positions) + 1)]
    return [(run, texts_of(run)) for run in runs if not (is_anchor(run[0]) or is_anchor(run[-1]))]


def ends_of_literal(literal, positions, at):
    text, _, spellings = read(literal)
    return {
        at + len(run)
        for run, texts in runs_from(positions, at)
        if text in texts
        or (len(run) == len(spellings) and all(map(Spelling.accepts, spellings, run)))
    }
