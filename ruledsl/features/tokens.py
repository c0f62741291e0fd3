"""Utterances to arrays of morpheme ids."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ruledsl import jit
from ruledsl.arrays import Array, Ragged, stack
from ruledsl.diagnostics import Diagnostic, Span, UtteranceError
from ruledsl.features.given import END, given_morphemes, is_annotated
from ruledsl.features.mecab import END_OF_KEY, END_OF_ROW, LOCK, key_tagger, look_up, morphemes
from ruledsl.features.morpheme import Morpheme
from ruledsl.features.text import MAX_CHARACTERS, prepare, unreadable
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.turn import Turn

__all__ = ["CHUNK_ROWS", "Tokens", "encode", "forget_vocabulary", "morphemes", "refuse_unreadable"]

CHUNK_ROWS = 1024  # few enough for the processor's cache
MAX_VOCABULARY = 120_000  # then a new one is begun, so that memory stays flat


class Tokens(NamedTuple):
    """Row `i` is `ids[offsets[i]:offsets[i + 1]]`, indexes into `vocabulary.morphemes`."""

    offsets: Array
    ids: Array
    vocabulary: Vocabulary

    def rows(self, start: int, stop: int) -> "Tokens":
        return Tokens(*Ragged(self.offsets, self.ids).rows(start, stop), self.vocabulary)


class _Unreadable(Exception):
    pass


@cache
def _shared_vocabulary() -> Vocabulary:
    return Vocabulary()


forget_vocabulary = _shared_vocabulary.cache_clear


def encode(turns: Sequence[Turn | str]) -> Tokens:
    with LOCK:
        if len(_shared_vocabulary().morphemes) > MAX_VOCABULARY:
            forget_vocabulary()
        vocabulary = _shared_vocabulary()
        try:
            if len(turns) <= CHUNK_ROWS:
                return Tokens(*_encode_chunk(turns, vocabulary), vocabulary)
            chunks = (turns[row : row + CHUNK_ROWS] for row in range(0, len(turns), CHUNK_ROWS))
            return Tokens(*stack(_encode_chunk(c, vocabulary) for c in chunks), vocabulary)
        except (_Unreadable, UnicodeEncodeError):
            refuse_unreadable(turns)
            raise


def _encode_chunk(turns: Sequence[Turn | str], vocabulary: Vocabulary) -> Ragged:
    lines = [prepare(turn if isinstance(turn, str) else turn.text) for turn in turns]
    length = sum(map(len, lines))
    if length > MAX_CHARACTERS and max(map(len, lines)) > MAX_CHARACTERS:
        raise _Unreadable
    rows = list(map(key_tagger(), lines))
    given: dict[str, Morpheme] = {}
    for row, turn in enumerate(turns):
        if not isinstance(turn, str) and is_annotated(turn):
            if _fault_of(turn):
                raise _Unreadable
            keys = [_key_for(morpheme, given) for morpheme in given_morphemes(turn)]
            rows[row] = END_OF_KEY.join([*keys, END_OF_ROW])
            length += len(keys)
    jit.expect(length + len(rows))
    return vocabulary.number(
        "".join(rows), len(rows), lambda key, row: given.get(key) or look_up(key, lines[row])
    )


def _key_for(morpheme: Morpheme, given: dict[str, Morpheme]) -> str:
    key = repr(morpheme[:1] + morpheme[3:])
    given[key] = morpheme
    return key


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
    faults = [
        Diagnostic("unreadable-text", fault, Span("utterance", number))
        for number, fault in enumerate(map(_fault_of, turns), 1)
        if fault
    ]
    if faults:
        raise UtteranceError(faults) from None
