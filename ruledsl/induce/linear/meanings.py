"""A teacher's vectors for the words of the examples, and for common words that they lack."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ruledsl.core.arrays import Array
from ruledsl.core.extras import require_extra
from ruledsl.features.morpheme import UNKNOWN
from ruledsl.features.tokens import encode
from ruledsl.induce import english
from ruledsl.induce.candidates.bonds import is_content_word
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.proposals import any_of
from ruledsl.induce.embedding import embed
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Group, Item, Literal

COMMON_WORDS = 10_000  # of the language; more reach rarer wordings, and take longer to embed
DIMENSIONS = 128  # the principal components that are kept; more tell little, and slow the fit
# The cosine of a word that the data lacks with the nearest that it has. Lower suggests looser ones,
# which take text from a fallback.
MIN_LIKENESS = 0.6
# Names, words of no subject, and the noise in a list of frequencies.
_UNSUGGESTED_TAGS = frozenset({UNKNOWN, "人名", "記号", "副詞", "感動詞"})
_is_short_kana = re.compile("[ぁ-ん]{1,3}").fullmatch


class Meanings(NamedTuple):
    by_column: Array  # all 0 for a candidate that is no content word
    unseen: list[list[str]]  # the forms of each word that the data lacks, the commonest word first
    of_unseen: Array


def find_meanings(task: Task, candidates: Candidates) -> Meanings:
    """With no teacher, or no words, the vectors have no dimensions."""
    terms, width = candidates.terms, len(candidates.columns)
    is_word = (terms.lengths == 1) & terms.has_content & ~terms.is_inflected
    own = {n: word for n in np.flatnonzero(is_word).tolist() if (word := _word(terms.items[n]))}
    if task.teacher is None or not own:
        return Meanings(np.zeros((width, 0), np.float32), [], np.zeros((0, 0), np.float32))
    common = list(_english_words() if task.is_english else _japanese_words())
    # The matcher knows which of them are other spellings of the data's words.
    in_data = set(task.find([*map(any_of, common)]).item.tolist())
    unseen = [forms for number, forms in enumerate(common) if number not in in_data]
    vectors = embed([*own.values(), *(forms[0] for forms in unseen)], task.teacher, task.progress)
    with threadpool_limits(1):  # sums, and so the file, must not depend on the number of cores
        vectors -= vectors.mean(axis=0)
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        likeness = (directions[len(own) :] @ directions[: len(own)].T).max(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1).mean() or 1
    by_column = np.zeros((width, vectors.shape[1]), np.float32)
    by_column[list(own)] = vectors[: len(own)]
    near = np.flatnonzero(likeness >= MIN_LIKENESS)
    return Meanings(by_column, [unseen[each] for each in near], vectors[len(own) + near])


def _word(item: Item) -> str:
    """The dictionary form, or nothing for a class."""
    match item:
        case Literal(text) | Group(items=[Literal(text), *_]):
            return text
    return ""


def common_words(language: str) -> list[str]:
    require_extra("teacher", "wordfreq")
    from wordfreq import top_n_list

    return top_n_list(language, COMMON_WORDS)


def _english_words() -> Iterator[list[str]]:
    for lemma in dict.fromkeys(map(english.lemma_of, common_words("en"))):
        is_word = len(lemma) > 2 and english.is_latin(lemma) and english.is_ordinary(lemma)
        if is_word and lemma not in english.FUNCTION_WORDS:
            yield [lemma, *english.regular_forms(lemma)]


def _japanese_words() -> Iterator[list[str]]:
    """Each lemma once, in its commonest spelling."""
    offsets, ids, vocabulary = encode(common_words("ja"))
    spellings: dict[str, str] = {}
    for number in ids[offsets[:-1][np.diff(offsets) == 1]].tolist():
        word = vocabulary.morphemes[number]
        is_fit = _UNSUGGESTED_TAGS.isdisjoint(word.tags) and not _is_short_kana(word.base)
        if is_content_word(word) and is_fit:
            spellings.setdefault(word.lemma, word.base)
    return ([word] for word in dict.fromkeys(spellings.values()))
