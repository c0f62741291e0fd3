"""Utterances to arrays of morpheme ids."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from ruledsl import jit
from ruledsl.core.arrays import Array, Ragged, ragged, stack
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.core.text import MAX_CHARACTERS, prepare, prepare_all, unreadable
from ruledsl.core.turn import END, Turn
from ruledsl.features.given import given_morphemes, is_annotated
from ruledsl.features.mecab import LOCK
from ruledsl.features.nodes import Analysis
from ruledsl.features.repairs import morphemes, repair_rows
from ruledsl.features.vocabulary import Vocabulary

__all__ = ["TokenBatch", "encode", "forget_vocabulary", "morphemes", "refuse_unreadable"]

_CHUNK_CHARACTERS = 1 << 19  # buffers are sized for the worst case
MAX_VOCABULARY = 120_000  # then a new one is begun, so that memory stays flat


class TokenBatch(NamedTuple):
    """Row `i` is `ids[offsets[i]:offsets[i + 1]]`, indexes into `vocabulary.morphemes`."""

    offsets: Array
    ids: Array
    vocabulary: Vocabulary

    def rows(self, start: int, stop: int) -> "TokenBatch":
        return TokenBatch(*Ragged(self.offsets, self.ids).rows(start, stop), self.vocabulary)


_token_batch = partial(tuple.__new__, TokenBatch)  # as `_make`, without its Python frame
ONLY_TEXT = frozenset({str})


class _Unreadable(Exception):
    pass


@cache
def _shared_vocabulary() -> Vocabulary:
    return Vocabulary()


forget_vocabulary = _shared_vocabulary.cache_clear


def current_vocabulary() -> Vocabulary:
    """Call it under `LOCK`."""
    vocabulary = _shared_vocabulary()
    if len(vocabulary.morphemes) <= MAX_VOCABULARY and vocabulary.is_whole:
        return vocabulary
    forget_vocabulary()
    return _shared_vocabulary()


def encode(turns: Sequence[Turn | str], analysis: Analysis | None = None) -> TokenBatch:
    """`analysis`, if given, is that of `plain_lines(turns)`."""
    with LOCK:
        vocabulary = current_vocabulary()
        try:
            if analysis:
                offsets, ids = repair_rows(vocabulary.tokenise(analysis), vocabulary)
            elif ONLY_TEXT.issuperset(map(type, turns)):
                offsets, ids = _tokenise(cast("Sequence[str]", turns), vocabulary)
            else:
                offsets, ids = _encode_turns(turns, vocabulary)
            return _token_batch((offsets, ids, vocabulary))
        except (_Unreadable, UnicodeEncodeError):
            refuse_unreadable(turns)
            raise


def plain_lines(turns: Sequence[Turn | str]) -> list[str] | None:
    """What MeCab would read, in one go, of these turns. None if there is more to them."""
    if not ONLY_TEXT.issuperset(map(type, turns)):
        if any(not isinstance(turn, str) and is_annotated(turn) for turn in turns):
            return None
        turns = [turn if isinstance(turn, str) else turn.text for turn in turns]
    try:
        lines, size = _prepared(cast("Sequence[str]", turns))
    except _Unreadable:
        return None
    return lines if size <= _CHUNK_CHARACTERS else None


def _prepared(texts: Sequence[str]) -> tuple[list[str], int]:
    """With the number of their characters and line ends."""
    if len(texts) == 1:  # the general case's loops would be a tenth of `classify`
        if len(texts[0]) > MAX_CHARACTERS:
            raise _Unreadable
        lines = [prepare(texts[0])]
        length = len(lines[0])
    else:
        if max(map(len, texts), default=0) > MAX_CHARACTERS:
            raise _Unreadable
        lines = prepare_all(texts)
        length = sum(map(len, lines))
    if length > MAX_CHARACTERS and max(map(len, lines)) > MAX_CHARACTERS:
        raise _Unreadable
    jit.expect(length + len(lines))
    return lines, length + len(lines)


def _tokenise(texts: Sequence[str], vocabulary: Vocabulary) -> Ragged:
    lines, size = _prepared(texts)
    if size <= _CHUNK_CHARACTERS:
        return repair_rows(vocabulary.tokenise(lines), vocabulary)
    ends = np.cumsum([len(line) + 1 for line in lines])
    cuts = np.searchsorted(ends, range(0, ends[-1] + _CHUNK_CHARACTERS, _CHUNK_CHARACTERS), "right")
    parts = (vocabulary.tokenise(lines[a:b]).copy() for a, b in pairwise(cuts.tolist()))
    return repair_rows(stack(parts), vocabulary)


def _encode_turns(turns: Sequence[Turn | str], vocabulary: Vocabulary) -> Ragged:
    texts = [turn if isinstance(turn, str) else turn.text for turn in turns]
    annotated = {
        row: turn
        for row, turn in enumerate(turns)
        if not isinstance(turn, str) and is_annotated(turn)
    }
    if not annotated:
        return _tokenise(texts, vocabulary)
    if any(map(_fault_of, annotated.values())):
        raise _Unreadable
    found = _tokenise(["" if row in annotated else t for row, t in enumerate(texts)], vocabulary)
    rows = [
        list(map(vocabulary.number, given_morphemes(annotated[row])))
        if row in annotated
        else found.row(row).tolist()
        for row in range(len(turns))
    ]
    jit.expect(sum(len(rows[row]) for row in annotated))
    return ragged(rows)


def _fault_of(turn: Turn | str) -> str | None:
    if isinstance(turn, str):
        return unreadable(turn)
    if turn.features is None:
        return unreadable(turn.text)
    if END in turn.features[:-1]:
        return f"{END} may only stand last in a feature list"
    if len(turn.features) > MAX_CHARACTERS:
        return f"the list has {len(turn.features):,} features, and the limit is {MAX_CHARACTERS:,}"
    return next(filter(None, map(unreadable, turn.features)), None)


def refuse_unreadable(turns: Sequence[Turn | str]) -> None:
    faults = {
        row: Diagnostic("unreadable-text", fault)
        for row, fault in enumerate(map(_fault_of, turns))
        if fault
    }
    if faults:
        raise UtteranceError(faults) from None
