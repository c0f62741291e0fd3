"""Words and short phrases that may be worth a rule, counted roughly from the tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array, Ragged, ragged
from ruledsl.core.turn import END, START
from ruledsl.features.morpheme import FULL_STOP, MATCHES_BY_BASE, PUNCTUATION, Morpheme
from ruledsl.induce.candidates.matrices import highest, row_counts
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Item, Literal, Name, Pattern

LONGEST = 3  # words in a phrase; longer ones are too rare to repay counting them
SURVEYED_WORDS = 2_000_000  # a larger corpus is sampled; more finds rarer words, and takes longer
MIN_PHRASE_ROWS = 2  # lower lets in phrases that only memorise one example
# Divides a phrase's score, since its words say most of it already. Higher proposes fewer phrases.
LENGTH_PENALTIES = {1: 1, 2: 4, 3: 8}

# Stand-ins for the edge of a sentence, and for punctuation or a private word, which no phrase has.
_EDGE, _BARRIER = "", " "
_INSIDE_WORDS = ("＇", "’", "－")
_idle_space = re.compile("(?<![a-z0-9]) | (?![a-z0-9])").sub
_AS_TYPED = str.maketrans("＇－", "'-")


class Proposal(NamedTuple):
    item: Item
    length: int  # in words and anchors
    is_inflected: bool = False  # it ends in a form that is never a base form


class _Text(NamedTuple):
    """All rows end to end, as indexes into `words`, with an edge around each sentence."""

    words: list[str]  # sorted, so `_EDGE` is 0 and `_BARRIER` 1
    written: Array
    bases: Array
    rows: Array


def propose(task: Task, limit: int, score: Callable[[csr_array], Array]) -> list[Proposal]:
    """The best by `score`, which scores the columns of a matrix over the dataset's rows.

    Shorter ones come first, and then the commoner: the usual spelling, and the base form.
    """
    has_features = bool(task.feature_set.feature_names)
    text = _feature_text(task) if has_features else _morpheme_text(task)
    phrases: list[Array] = []
    scores = []
    is_inflected = np.bincount(text.bases, minlength=len(text.words)) == 0
    for length, words, matrix in _phrases(text, len(task.dataset)):
        counts = row_counts(matrix)
        order = np.lexsort((is_inflected[words[:, -1]], -counts))
        frequent = order[counts[order] >= (MIN_PHRASE_ROWS if length > 1 else 1)]
        padding = ((0, 0), (0, LONGEST - length))
        phrases.append(np.pad(words[frequent], padding, constant_values=-1))
        scores.append(score(matrix[:, frequent]) / LENGTH_PENALTIES[length])

    proposals: dict[Item, Proposal] = {}
    for phrase in np.concatenate(phrases)[highest(np.concatenate(scores), limit)].tolist():
        numbers = [word for word in phrase if word >= 0]
        parts = [text.words[word] for word in numbers]
        item = _item_of(parts, has_features=has_features)
        proposals.setdefault(item, Proposal(item, len(parts), bool(is_inflected[numbers[-1]])))
    return list(proposals.values())


def _feature_text(task: Task) -> _Text:
    lists = [names[:-1] for names in task.feature_set.feature_lists(task.dataset.turns)]
    names = sorted({name for names in lists for name in names})
    numbers = {name: number for number, name in enumerate(names)}
    return _text_of(ragged([[numbers[name] for name in names] for names in lists]), names, names)


def _morpheme_text(task: Task) -> _Text:
    offsets, ids, vocabulary = task.tokens
    is_used = np.bincount(ids) > 0
    morphemes = [vocabulary.morphemes[each] for each in np.flatnonzero(is_used).tolist()]
    written = list(map(_word_of, morphemes))
    bases = [
        morpheme.base if morpheme.flags & MATCHES_BY_BASE else word
        for morpheme, word in zip(morphemes, written, strict=True)
    ]
    numbers = np.where(task.private.words, len(written), (np.cumsum(is_used) - 1)[ids])
    return _text_of(Ragged(offsets, numbers), [*written, _BARRIER], [*bases, _BARRIER])


def _word_of(morpheme: Morpheme) -> str:
    if morpheme.flags & FULL_STOP or morpheme.text == ".":
        return _EDGE
    if morpheme.flags & PUNCTUATION and morpheme.text not in _INSIDE_WORDS:
        return _BARRIER
    return morpheme.text or _BARRIER


def _text_of(rows: Ragged, written: Sequence[str], bases: Sequence[str]) -> _Text:
    rows = _surveyed(rows)
    words = sorted({_EDGE, _BARRIER, *written, *bases})
    numbers = {word: number for number, word in enumerate(words)}

    def with_edges(spellings: Sequence[str]) -> Array:
        ids = np.array([numbers[word] for word in spellings], np.int64)[rows.values]
        return np.insert(ids, np.repeat(rows.offsets, 2)[1:-1], numbers[_EDGE])

    owners = Ragged(rows.offsets + 2 * np.arange(len(rows.offsets)), rows.values).owners()
    return _Text(words, with_edges(written), with_edges(bases), owners)


def _surveyed(rows: Ragged) -> Ragged:
    """The rows that are left out become empty."""
    lengths = np.diff(rows.offsets)
    is_kept = np.random.default_rng(0).random(len(lengths)) * len(rows.values) < SURVEYED_WORDS
    offsets = np.append(0, np.cumsum(lengths * is_kept))
    return Ragged(offsets, rows.values[np.repeat(is_kept, lengths)])


def _phrases(text: _Text, row_count: int) -> Iterator[tuple[int, Array, csr_array]]:
    """For each length: the distinct phrases, and the rows that have each."""
    is_word = np.array([word not in (_EDGE, _BARRIER, *_INSIDE_WORDS) for word in text.words])
    may_bound = is_word | (np.arange(len(is_word)) == 0)
    prefixes = np.zeros(len(text.written), np.int64)  # a number for the words before the last
    for length in range(1, LONGEST + 1):
        first = np.arange(len(text.written) - length + 1)
        last = first + length - 1
        head, tail = text.written[first], text.written[last]
        is_whole = may_bound[head] & may_bound[tail]
        if length == LONGEST:
            is_whole &= text.written[first + 1] > 1
        else:
            is_whole &= is_word[head] | is_word[tail]
        first, last = first[is_whole], last[is_whole]
        inflected = text.bases[last] != text.written[last]
        endings = np.append(text.bases[last], text.written[last[inflected]])
        first = np.append(first, first[inflected])
        keys, columns = np.unique(prefixes[first] * len(is_word) + endings, return_inverse=True)

        sample = np.empty(len(keys), np.intp)
        sample[columns] = np.arange(len(columns))
        words = [text.written[first[sample] + place] for place in range(length - 1)]
        entries = (np.ones(len(first), np.float32), (text.rows[first], columns))
        matrix = csr_array(entries, (row_count, len(keys)))
        yield length, np.stack([*words, endings[sample]], axis=1), matrix
        prefixes = prefixes * len(is_word) + np.roll(text.written, 1 - length)


def _item_of(parts: list[str], *, has_features: bool) -> Item:
    words = [part for part in parts if part != _EDGE]
    items: list[Item] = [*map(Name, words)] if has_features else [Literal(_joined(words))]
    if parts[0] == _EDGE:
        items.insert(0, Name(START))
    if parts[-1] == _EDGE:
        items.append(Name(END))
    return items[0] if len(items) == 1 else Pattern(tuple(items))


def _joined(words: list[str]) -> str:
    return _idle_space("", " ".join(words)).translate(_AS_TYPED)
