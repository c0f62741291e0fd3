"""With no log, the teacher suggests words for each label, out of its own vocabulary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from ruledsl.core.arrays import Array, Ragged
from ruledsl.features.morpheme import UNKNOWN
from ruledsl.features.tokens import encode
from ruledsl.induce import english
from ruledsl.induce.candidates.bonds import is_content_word
from ruledsl.induce.embedding import embed, vocabulary_of
from ruledsl.induce.guessing.propagation import ridge_scores
from ruledsl.induce.task import Progress

VOCABULARY = 8000  # of the model's commonest words; more suggest rarer ones, and take longer
SUGGESTIONS = 3  # at most, for each label; more are looser, and crowd out the examples' own words
MIN_SCORE = 0.15  # where an example aims at 1; lower suggests looser words
# A multilingual model's vocabulary is full of Chinese. Keeping to the first level of JIS kanji,
# which ends here in Shift JIS, leaves out much of it.
_LAST_COMMON_KANJI = b"\x98\x72"
_is_japanese = re.compile("[ぁ-ヶー一-龠]{2,}").fullmatch


def suggest_words(
    texts: Sequence[str], known: Array, teacher: str | Path, progress: Progress
) -> dict[str, int]:
    """Words that the `texts` lack, each with the one of their `known` labels that it suits."""
    tokens = encode(texts)
    used = (tokens.vocabulary.morphemes[each] for each in set(tokens.ids.tolist()))
    seen = {form for word in used for form in (word.base, english.lemma_of(word.text))}
    whole_words = _english_words if english.is_english("".join(texts[-100:])) else _japanese_words
    offered = list(dict.fromkeys(whole_words(vocabulary_of(teacher))))[:VOCABULARY]
    words = [word for word in offered if word not in seen]
    if not words:
        return {}
    # Lone words all point much the same way, and another than sentences, so each kind is centred.
    kinds = np.split(embed([*texts, *words], teacher, progress), [len(texts)])
    vectors = np.vstack([normalize(each - each.mean(axis=0)) for each in kinds])
    scores = ridge_scores([vectors], np.eye(known.max() + 1, dtype=np.float32)[known])[len(texts) :]
    best = scores * (scores == scores.max(axis=1, keepdims=True))
    return {
        words[word]: label
        for label, column in enumerate(best.T)
        for word in np.argsort(-column, kind="stable")[:SUGGESTIONS].tolist()
        if column[word] >= MIN_SCORE
    }


def _english_words(pieces: Iterable[str]) -> Iterable[str]:
    for piece in pieces:
        is_word = len(piece) > 3 and piece.isascii() and piece.isalpha()
        if is_word and english.is_ordinary(piece) and piece not in english.FUNCTION_WORDS:
            yield english.lemma_of(piece)


def _is_common(piece: str) -> bool:
    return all(b"" < each.encode("sjis", "ignore") <= _LAST_COMMON_KANJI for each in piece)


def _japanese_words(pieces: Iterable[str]) -> Iterable[str]:
    """A piece counts if it starts with a word that MeCab knows, and has no other content word."""
    tokens = encode([piece for piece in pieces if _is_japanese(piece) and _is_common(piece)])
    rows = Ragged(tokens.offsets, tokens.ids)
    for row in range(len(tokens.offsets) - 1):
        first, *rest = (tokens.vocabulary.morphemes[each] for each in rows.row(row).tolist())
        is_common = UNKNOWN not in first.tags and "固有名詞" not in first.tags
        is_alone = not any(map(is_content_word, rest))
        if is_common and is_alone and is_content_word(first) and len(first.base) > 1:
            yield first.base
