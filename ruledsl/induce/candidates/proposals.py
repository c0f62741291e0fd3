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
from ruledsl.induce import english
from ruledsl.induce.candidates.bonds import (
    CONTENT,
    CONTINUES,
    PARTICLE,
    STEM,
    UNFINISHED,
    find_bonds,
)
from ruledsl.induce.candidates.matrices import highest, row_counts
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Group, Item, Literal, Name, Pattern

LONGEST = 3  # words in a phrase; longer ones are too rare to repay counting them
SURVEYED_WORDS = 2_000_000  # a larger corpus is sampled; more finds rarer words, and takes longer
MIN_PHRASE_ROWS = 2  # lower lets in phrases that only memorise one example
# Divides a phrase's score, since its words say most of it already. Higher proposes fewer phrases.
LENGTH_PENALTIES = np.array([1, 4, 8])
# A fragment is part of a longer word in more than this share of its uses. Lower drops more.
FRAGMENT_SHARE = 0.6

# An English word with fewer uses may have forms that the text lacks. Higher adds more of them, and
# so more that nobody uses, such as "highed".
RARE_USES = 12

# Stand-ins for the edge of a sentence, and for punctuation or a private word, which no phrase has.
_EDGE, _BARRIER = "", " "
_INSIDE_WORDS = ("＇", "’", "－")
_idle_space = re.compile("(?<![a-z0-9]) | (?![a-z0-9])").sub
_AS_TYPED = str.maketrans("＇－", "'-")


class Proposal(NamedTuple):
    item: Item
    length: int  # in words and anchors, where MeCab's pieces of one word count once
    is_inflected: bool = False  # it ends in a form that is never a base form
    has_content: bool = True  # it is more than grammatical words and numbers
    share: float = 1  # of the rows, which spell it so


class _Text(NamedTuple):
    """All rows end to end, as indexes into `words`, with an edge around each sentence."""

    words: list[str]  # sorted, so `_EDGE` is 0 and `_BARRIER` 1
    written: Array
    bases: Array
    bonds: Array
    rows: Array


class _Phrases(NamedTuple):
    """The distinct phrases of one number of morphemes."""

    words: Array
    lengths: Array
    is_fragment: Array
    has_content: Array
    matrix: csr_array  # the rows that have each


def propose(
    task: Task, limit: int, score: Callable[[csr_array], Array], *, fragments: bool
) -> list[Proposal]:
    """The best by `score`, which scores the columns of a matrix over the dataset's rows.

    Shorter ones come first, and then the commoner: the usual spelling, and the base form.
    """
    has_features = bool(task.feature_set.feature_names)
    text = _feature_text(task) if has_features else _morpheme_text(task)
    phrases, lengths, contents, shares, scores = [], [], [], [], []
    is_inflected = np.bincount(text.bases, minlength=len(text.words)) == 0
    surveyed = len(task.dataset) * min(SURVEYED_WORDS / (len(task.tokens.ids) + 1), 1)
    for words, length, is_fragment, has_content, matrix in _phrases(text, len(task.dataset)):
        counts = row_counts(matrix)
        order = np.lexsort((is_inflected[words[:, -1]], -counts))
        is_wanted = ((counts >= MIN_PHRASE_ROWS) | (length == 1)) & (fragments | ~is_fragment)
        wanted = order[is_wanted[order]]
        padding = ((0, 0), (0, LONGEST - words.shape[1]))
        phrases.append(np.pad(words[wanted], padding, constant_values=-1))
        lengths.append(length[wanted])
        contents.append(has_content[wanted])
        shares.append(counts[wanted] / surveyed)
        scores.append(score(matrix[:, wanted]) / LENGTH_PENALTIES[length[wanted] - 1])

    forms = _english_forms(text) if _inflects_english(task) else {}
    best = highest(np.concatenate(scores), limit)
    chosen = (np.concatenate(each)[best].tolist() for each in (phrases, lengths, contents, shares))
    proposals: dict[Item, Proposal] = {}
    for phrase, size, content, share in zip(*chosen, strict=True):
        numbers = [word for word in phrase if word >= 0]
        parts = [text.words[word] for word in numbers]
        item = _item_of(parts, has_features=has_features)
        if len(parts) == 1 and parts[0] in forms:
            item = any_of(forms[parts[0]])
        inflected = bool(is_inflected[numbers[-1]])
        proposals.setdefault(item, Proposal(item, size, inflected, content, share))
    return list(proposals.values())


def _inflects_english(task: Task) -> bool:
    """In Japanese text an English word has one form, and for segments the forms have not helped."""
    return task.is_english and not (task.segments or task.feature_set.feature_names)


def _english_forms(text: _Text) -> dict[str, list[str]]:
    """For each lemma, itself and its other forms. A literal matches only one of them."""
    forms: dict[str, list[str]] = {}
    pairs = np.unique(text.bases * len(text.words) + text.written)
    for base, written in zip(*np.divmod(pairs, len(text.words)), strict=True):
        if english.is_latin(lemma := text.words[base]):
            forms.setdefault(lemma, [lemma]).append(text.words[written])
    for base in np.flatnonzero(np.bincount(text.bases) < RARE_USES).tolist():
        if (lemma := text.words[base]) in forms and lemma not in english.FUNCTION_WORDS:
            forms[lemma] += english.regular_forms(lemma)
    return forms


def any_of(words: list[str]) -> Item:
    literals = tuple(map(Literal, dict.fromkeys(words)))
    return Group("or", literals) if len(literals) > 1 else literals[0]


def _feature_text(task: Task) -> _Text:
    lists = [names[:-1] for names in task.feature_set.feature_lists(task.dataset.turns)]
    names = sorted({name for names in lists for name in names})
    numbers = {name: number for number, name in enumerate(names)}
    rows = ragged([[numbers[name] for name in names] for names in lists])
    return _text_of(rows, np.full(len(rows.values), CONTENT, np.uint8), names, names)


def _morpheme_text(task: Task) -> _Text:
    offsets, ids, vocabulary = task.tokens
    is_used = np.bincount(ids) > 0
    morphemes = [vocabulary.morphemes[each] for each in np.flatnonzero(is_used).tolist()]
    written = list(map(_word_of, morphemes))

    inflects = _inflects_english(task)

    def base_of(morpheme: Morpheme, word: str) -> str:
        if inflects and english.is_latin(word):
            return english.lemma_of(word)
        return morpheme.base if morpheme.flags & MATCHES_BY_BASE else word

    bases = list(map(base_of, morphemes, written))
    numbers = (np.cumsum(is_used) - 1)[ids]
    bonds = find_bonds(morphemes, Ragged(offsets, numbers))
    numbers[task.private.words] = len(written)
    return _text_of(Ragged(offsets, numbers), bonds, [*written, _BARRIER], [*bases, _BARRIER])


def _word_of(morpheme: Morpheme) -> str:
    if morpheme.flags & FULL_STOP or morpheme.text == ".":
        return _EDGE
    if morpheme.flags & PUNCTUATION and morpheme.text not in _INSIDE_WORDS:
        return _BARRIER
    return morpheme.text or _BARRIER


def _text_of(rows: Ragged, bonds: Array, written: Sequence[str], bases: Sequence[str]) -> _Text:
    """A corpus that is too large is sampled. The rows that are left out become empty."""
    lengths = np.diff(rows.offsets)
    is_kept = np.random.default_rng(0).random(len(lengths)) * len(rows.values) < SURVEYED_WORDS
    offsets, kept = np.append(0, np.cumsum(lengths * is_kept)), np.repeat(is_kept, lengths)
    words = sorted({_EDGE, _BARRIER, *written, *bases})
    numbers = {word: number for number, word in enumerate(words)}

    def with_edges(values: Array) -> Array:
        return np.insert(values[kept], np.repeat(offsets, 2)[1:-1], 0)

    def numbered(spellings: Sequence[str]) -> Array:
        return with_edges(np.array([numbers[word] for word in spellings], np.int64)[rows.values])

    owners = np.repeat(np.arange(len(lengths)), np.diff(offsets) + 2)
    return _Text(words, numbered(written), numbered(bases), with_edges(bonds), owners)


def _phrases(text: _Text, row_count: int) -> Iterator[_Phrases]:
    is_latin = np.array(list(map(english.is_latin, text.words)))
    joins: Array = np.cumsum((text.bonds & CONTINUES > 0) | np.roll(text.bonds & UNFINISHED > 0, 1))
    is_word = np.array([word not in (_EDGE, _BARRIER, *_INSIDE_WORDS) for word in text.words])
    may_bound = is_word | (np.arange(len(is_word)) == 0)
    contents = np.append(0, np.cumsum(text.bonds & CONTENT > 0))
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
        # An English phrase is proposed only as it is written.
        is_english = is_latin[text.written[last]] & (length > 1)
        bases = np.where(is_english, text.written[last], text.bases[last])
        # お勧め is not the verb お勧める.
        is_bound = (text.bonds[last - 1] & UNFINISHED > 0) & (length > 1)
        bases = np.where(is_bound, text.written[last], bases)
        inflected = bases != text.written[last]
        endings = np.append(bases, text.written[last[inflected]])
        is_written = np.append(~inflected, np.ones(inflected.sum(), bool))
        first = np.append(first, first[inflected])
        last = first + length - 1
        has_content = contents[last + 1] > contents[first]
        bad_start = text.bonds[first] & (CONTINUES | PARTICLE * has_content)
        is_cut = bad_start | text.bonds[last] & (UNFINISHED | STEM * is_written) > 0
        keys, columns = np.unique(prefixes[first] * len(is_word) + endings, return_inverse=True)

        sample = np.empty(len(keys), np.intp)
        sample[columns] = np.arange(len(columns))
        words = [text.written[first[sample] + place] for place in range(length - 1)]
        entries = (np.ones(len(first), np.float32), (text.rows[first], columns))
        matrix = csr_array(entries, (row_count, len(keys)))
        lengths = np.subtract(length, joins[last[sample]] - joins[first[sample]])
        is_fragment = np.bincount(columns, is_cut) > FRAGMENT_SHARE * np.bincount(columns)
        spelt = np.stack([*words, endings[sample]], axis=1)
        yield _Phrases(spelt, lengths, is_fragment, has_content[sample], matrix)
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
