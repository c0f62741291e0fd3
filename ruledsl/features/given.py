"""Morphemes of turns that bring their own: a feature list, words, or cue tags."""

from functools import lru_cache
from itertools import pairwise

from ruledsl.core.text import prepare
from ruledsl.core.turn import END, TranscriptWord, Turn
from ruledsl.features.morpheme import ANY_FORM, Morpheme, given_feature, kind_of, make_morpheme
from ruledsl.features.repairs import morphemes


def is_annotated(turn: Turn) -> bool:
    return turn.features is not None or turn.words is not None or bool(turn.cues)


def given_morphemes(turn: Turn) -> list[Morpheme]:
    if turn.features is not None:
        names = turn.features[:-1] if turn.features[-1:] == (END,) else turn.features
        return list(map(_feature, names))
    if turn.words is not None:
        return [morpheme for morpheme in map(_word, turn.words) if morpheme.text]
    edges = sorted({0, len(turn.text), *(edge for cue in turn.cues for edge in cue[1:])})
    found = []
    for start, end in pairwise(edges):
        cues = tuple(cue.feature for cue in turn.cues if cue.start <= start < cue.end)
        found += [word._replace(tags=word.tags + cues) for word in morphemes(turn.text[start:end])]
    return found


_feature = lru_cache(maxsize=4096)(given_feature)


@lru_cache(maxsize=65536)
def _word(word: TranscriptWord) -> Morpheme:
    alone = morphemes(word.base)
    lemma = alone[0].lemma if len(alone) == 1 else ""
    surface = "".join(prepare(word.base).split())
    return make_morpheme(surface, kind_of(word.pos), lemma=lemma)._replace(form=ANY_FORM)
