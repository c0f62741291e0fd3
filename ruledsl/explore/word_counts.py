"""Counting words by group: a batch at a time in the workers, and then in all."""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ruledsl.batch.labeller import Answer
from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import UtteranceError
from ruledsl.core.fields import field_text
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.explore.counts_coding import Numbered, SpeakerReadingLabeller, is_covered
from ruledsl.explore.speakers import speakers_of, spoken_by
from ruledsl.explore.terms import find_terms
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.runtime.rules import Rules

EXAMPLE_LENGTH = 24  # characters; a longer example shows more of a word's use, and reads slower
MOST_PENDING = 500_000  # entries that wait to be merged; more merges less often, and takes memory
COVERED = "\0covered"  # the group of the rows that are counted only to compare the others with


class Entries(NamedTuple):
    """One for each pair of a group and a word. Its example is the first with the least `misfit`."""

    groups: Array
    words: Array
    counts: Array
    utterances: Array
    misfits: Array
    examples: Array  # of strings

    def take(self, which: Array) -> Entries:
        return Entries(*(column[which] for column in self))

    def merged(self) -> Entries:
        pairs = self.groups.astype(np.int64) << 32 | self.words
        order = np.lexsort((self.misfits, pairs))
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        counts, utterances = (np.add.reduceat(each[order], firsts) for each in self[2:4])
        return self.take(order[firsts])._replace(counts=counts, utterances=utterances)


class BatchCounts(NamedTuple):
    entries: Entries
    group_sizes: dict[str, int]  # in the order of their numbers
    keys: list[str]  # by the words' numbers
    spellings: list[tuple[str, str, str]]  # the key, the spelling and the part of speech
    spelling_counts: list[int]
    has_column: bool
    speakers: set[str]  # of all its rows, if only some speakers are counted


class _Answers(list[Answer]):
    tokens: TokenBatch


class TokenKeepingLabeller(SpeakerReadingLabeller):
    """Its answers carry their tokens, so that a view need not run MeCab again."""

    def answer(self, turns: Sequence[Turn | str], starts: list[int] | None = None) -> list[Answer]:
        try:
            tokens = encode(turns)
        except UtteranceError:
            return super().answer(turns, starts)
        results = self.rules.results(turns, starts, tokens, tolerant=True)
        answers = _Answers((result, None) for result in results)
        answers.tokens = tokens
        return answers


class WordCounter(NamedTuple):
    """Rows are grouped by a `column`, or by an `answer` of the rules: `label` or `topic`."""

    column: str | None = None
    answer: str | None = None
    covering: Rules | None = None  # the rows that these cover are set apart
    speakers: tuple[str, ...] = ()  # only their rows count, if there are any

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        return pickle.dumps(self.tally(batch, answers))

    def tally(self, batch: Batch, answers: Sequence[Answer] = ()) -> BatchCounts:
        texts = batch.texts
        errors = [result.error for result, _ in answers] or batch.errors
        is_good = ~np.fromiter(map(bool, errors), bool, len(texts))
        speakers = speakers_of(batch.turns) if self.speakers else []
        if self.speakers:
            is_good &= spoken_by(speakers, self.speakers)
        names, groups = Numbered.of(self._groups(batch, answers))
        sizes = np.bincount(groups[is_good], minlength=len(names)).tolist()

        found = find_terms(answers.tokens if isinstance(answers, _Answers) else encode(texts))
        keys, word_of_term = Numbered.of([term.key for term in found.terms])
        terms, rows = found.numbers[is_good[found.rows]], found.rows[is_good[found.rows]]
        pairs, counts = np.unique(rows << 32 | word_of_term[terms], return_counts=True)
        rows, words = pairs >> 32, pairs.astype(np.int32)
        misfits = abs(np.fromiter(map(len, texts), np.int32, len(texts)) - EXAMPLE_LENGTH)
        entries = Entries(groups[rows], words, counts, np.ones_like(words), misfits[rows], rows)
        entries = entries.merged()
        return BatchCounts(
            entries._replace(examples=np.array(texts, object)[entries.examples]),
            dict(zip(names, sizes, strict=True)),
            keys,
            [term[:3] for term in found.terms],
            np.bincount(terms, minlength=len(found.terms)).tolist(),
            any(self.column in record for record in batch.records) if self.column else True,
            set(speakers),
        )

    def _groups(self, batch: Batch, answers: Sequence[Answer]) -> Iterable[str]:
        names = [""] * len(batch)
        if self.answer:
            names = [getattr(result, self.answer) or "" for result, _ in answers]
        elif column := self.column:
            names = [field_text(record.get(column)).strip() for record in batch.records]
        if not (rules := self.covering):
            return names
        rows = zip(names, answers, strict=True)
        return [COVERED if is_covered(rules, result) else name for name, (result, _) in rows]


class WordCounts:
    """The sum of the batches' counts. Groups and words are numbered as they first appear."""

    def __init__(self, parts: Iterable[BatchCounts]) -> None:
        self.group_sizes: Counter[str] = Counter()
        self.keys: dict[str, int] = {}
        self.spellings: dict[tuple[str, str, str], int] = {}
        self.has_column = False
        self.speakers: set[str] = set()
        keys, spellings, groups = self.keys, self.spellings, dict[str, int]()
        held, pending = [Entries._make([np.empty(0, np.int32)] * len(Entries._fields))], 0
        for part in parts:
            self.has_column |= part.has_column
            self.speakers |= part.speakers
            self.group_sizes.update(part.group_sizes)
            for spelling, count in zip(part.spellings, part.spelling_counts, strict=True):
                spellings[spelling] = spellings.get(spelling, 0) + count
            own = part.entries._replace(
                groups=_renumbered(part.group_sizes, groups)[part.entries.groups],
                words=_renumbered(part.keys, keys)[part.entries.words],
            )
            held.append(own)
            pending += len(own.words)
            if pending > max(MOST_PENDING, len(held[0].words) // 2):
                held, pending = [_summed(held)], 0
        self.groups = list(groups)
        self.entries = _summed(held)


def _renumbered(names: Iterable[str], numbers: dict[str, int]) -> Array:
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)


def _summed(parts: list[Entries]) -> Entries:
    """It empties `parts`, to free their memory."""
    whole = Entries(*map(np.concatenate, zip(*parts, strict=True)))
    parts.clear()
    return whole.merged()
