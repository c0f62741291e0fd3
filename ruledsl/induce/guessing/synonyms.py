"""With no log, the teacher suggests words: each takes its synonym's place in an example."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from ruledsl.core.arrays import Ragged
from ruledsl.features.morpheme import AFTER_SPACE, UNKNOWN, Morpheme
from ruledsl.features.tokens import encode
from ruledsl.induce import english
from ruledsl.induce.candidates.bonds import is_content_word
from ruledsl.induce.embedding import embed, vocabulary_of
from ruledsl.induce.task import Task

VOCABULARY = 8000  # of the model's commonest words; more suggest rarer ones, and take longer
MIN_SIMILARITY = 0.8  # lower suggests more words, and looser ones
SYNONYMS = 2  # at most, for each word of the examples; the same trade
REWORDED = 2  # examples for each synonym, the shortest first; more give it more weight
MIN_PURITY = 0.5  # the share of a word's examples that have one label; lower rewords vaguer words
_is_japanese = re.compile("[ぁ-ヶー一-龠]{2,}").fullmatch


def reworded(task: Task, teacher: str | Path) -> list[tuple[int, str]]:
    """Rows of the task, each with its text as it reads with one word that the examples lack."""
    rows = Ragged(task.tokens.offsets, np.arange(len(task.tokens.ids)))
    words = [task.tokens.vocabulary.morphemes[each] for each in task.tokens.ids.tolist()]
    uses: dict[str, list[tuple[int, int]]] = {}
    for row in task.answers:
        for place in rows.row(row).tolist():
            if is_content_word(words[place]) and not task.private.words[place]:
                uses.setdefault(_base_of(words[place]), []).append((row, place))
    telling: dict[str, list[tuple[int, int]]] = {}
    for word, places in uses.items():
        [(label, count)] = Counter(task.answers[row] for row, _ in places).most_common(1)
        if count >= MIN_PURITY * len(places):
            own = (use for use in places if task.answers[use[0]] == label)
            telling[word] = sorted(own, key=lambda use: len(rows.row(use[0])))[:REWORDED]

    is_english = english.is_english("".join(task.dataset.turns[row].text for row in task.answers))
    whole_words = _english_words if is_english else _japanese_words
    offered = list(dict.fromkeys(whole_words(vocabulary_of(teacher))))[:VOCABULARY]
    new = [word for word in offered if word not in uses]
    if not (new and telling):
        return []
    vectors = embed([*uses, *new], teacher, task.progress)
    # Lone words all point much the same way, which hides what tells them apart.
    vectors = normalize(vectors - vectors.mean(axis=0))
    similarity = vectors[len(uses) :] @ vectors[: len(uses)].T
    nearest, closeness, old = similarity.argmax(axis=1), similarity.max(axis=1), list(uses)

    found, counts = [], Counter[str]()
    for index in np.argsort(-closeness, kind="stable")[: np.sum(closeness >= MIN_SIMILARITY)]:
        word = old[nearest[index]]
        counts[word] += 1
        for row, place in telling.get(word, []) if counts[word] <= SYNONYMS else []:
            parts = (
                " " * bool(words[at].flags & AFTER_SPACE)
                + (new[index] if at == place else words[at].surface)
                for at in rows.row(row).tolist()
            )
            found.append((row, "".join(parts)))
    return found


def _base_of(word: Morpheme) -> str:
    return english.lemma_of(word.text) if english.is_latin(word.text) else word.base


def _english_words(pieces: Iterable[str]) -> Iterable[str]:
    for piece in pieces:
        is_word = len(piece) > 3 and piece.isascii() and piece.isalpha()
        if is_word and english.is_ordinary(piece) and piece not in english.FUNCTION_WORDS:
            yield english.lemma_of(piece)


def _japanese_words(pieces: Iterable[str]) -> Iterable[str]:
    """A piece counts if it starts with a word that MeCab knows, and has no other content word."""
    tokens = encode([piece for piece in pieces if _is_japanese(piece)])
    rows = Ragged(tokens.offsets, tokens.ids)
    for row in range(len(tokens.offsets) - 1):
        first, *rest = (tokens.vocabulary.morphemes[each] for each in rows.row(row).tolist())
        is_common = UNKNOWN not in first.tags and "固有名詞" not in first.tags
        is_alone = not any(map(is_content_word, rest))
        if is_common and is_alone and is_content_word(first) and len(first.base) > 1:
            yield first.base
