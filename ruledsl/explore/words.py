"""The commonest and the most distinctive words of a log."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span, fault
from ruledsl.corpus.batch import Record
from ruledsl.explore.arguments import AnyRules, as_rules
from ruledsl.explore.reading import Reading, open_log, strict_reading
from ruledsl.explore.speakers import require_speakers
from ruledsl.explore.terms import PARTS_OF_SPEECH
from ruledsl.explore.word_counts import COVERED, TokenKeepingLabeller, WordCounter, WordCounts
from ruledsl.induce.task import Progress
from ruledsl.runtime.rules import Rules

ORDERS = ("count", "keyness")
ANSWERS = ("label", "topic")  # with rules, `by` may name one of these
FIELDS = ("word", "pos", "count", "utterances", "share", "keyness", "spellings", "example")


def words(
    data: Any,
    rules: AnyRules | None = None,
    *,
    uncovered: bool = False,
    by: str | None = None,
    speaker: str | Collection[str] = (),
    pos: str | Collection[str] = (),
    sort: str = "count",
    top: int | None = None,
    jobs: int | None = 1,
    progress: Progress | None = None,
    **reading: Any,
) -> list[Record]:
    """The records of `ruledsl words --format jsonl`, as rows that `pandas.DataFrame` takes.

    `data` is a file, a folder, a list of files, a DataFrame or mappings. `top` limits the words of
    each group. `reading` takes the options of `read_dataset`. Bad rows are an error.
    """
    wanted = [pos] if isinstance(pos, str) else list(pos)
    if not set(wanted) <= set(PARTS_OF_SPEECH):
        raise ValueError(f"pos must be among {', '.join(PARTS_OF_SPEECH)}, not {pos!r}")
    if sort not in ORDERS:
        raise ValueError(f"sort must be {' or '.join(ORDERS)}, not {sort!r}")
    if top is not None and top < 1:
        raise ValueError(f"top must be at least 1, not {top}")
    if uncovered and rules is None:
        raise ValueError("uncovered needs rules")
    if misuse := misuse_of(rules is not None, uncovered, by, sort):
        raise ValueError(misuse.replace("--", ""))
    loaded = None if rules is None else as_rules(rules)
    speakers = (speaker,) if isinstance(speaker, str) else tuple(speaker)
    with strict_reading(jobs, progress, **reading) as strict:
        table = count_words(data, strict, loaded, uncovered, by, wanted, speakers)
    return [each for group in table.groups for each in table.records(group, sort, top)]


def misuse_of(has_rules: bool, uncovered: bool, by: str | None, sort: str | None) -> str | None:
    if has_rules and not uncovered and by not in ANSWERS:
        return "rules are for --uncovered, --by label or --by topic"
    if sort == "keyness" and by is None and not uncovered:
        return "keyness compares some rows with the rest, so it needs --by or --uncovered"
    return None


class WordTable:
    """`groups` are the values of the column `by`, the largest first, or else just ""."""

    def __init__(self, counts: WordCounts, by: str | None, pos: Collection[str]) -> None:
        self.by = by
        self.sizes = counts.group_sizes
        self.total = self.sizes.total()
        self.groups = [name for name, n in self.sizes.most_common() if n and name != COVERED]
        self.fields = ("group",) * (by is not None) + FIELDS
        self._numbers = {name: number for number, name in enumerate(counts.groups)}
        self._entries = entries = counts.entries
        self._edges = np.searchsorted(entries.groups, np.arange(len(counts.groups) + 1))
        self._utterances = np.bincount(entries.words, entries.utterances)
        self._spellings: list[dict[str, None]] = [{} for _ in counts.keys]  # the commonest first
        self._pos = [""] * len(counts.keys)
        for (key, spelling, own_pos), _ in (+Counter(counts.spellings)).most_common():
            word = counts.keys[key]
            self._spellings[word][spelling] = None
            self._pos[word] = self._pos[word] or own_pos
        self._is_wanted = np.array([not pos or each in pos for each in self._pos], bool)
        # Ties go by spelling, so that the order does not depend on how the input was shared out.
        firsts = [next(iter(own), "") for own in self._spellings]  # none, if no counted row has it
        self._ranks = np.array(firsts, object).argsort().argsort()

    def records(self, group: str, sort: str = "count", top: int | None = None) -> Iterator[Record]:
        number, size = self._numbers[group], self.sizes[group]
        own = self._entries.take(np.arange(*self._edges[number : number + 2]))
        own = own.take(self._is_wanted[own.words])
        has_rest = size < self.total
        keyness = _keyness(own.utterances, size, self._utterances[own.words], self.total).round(1)
        keys = [self._ranks[own.words], -own.counts, *([-keyness] if sort == "keyness" else [])]
        order = np.lexsort(keys)[:top]
        columns = (own.words, own.counts, own.utterances, keyness, own.examples)
        rows = zip(*(column[order].tolist() for column in columns), strict=True)
        for word, count, utterances, score, example in rows:
            spellings = list(self._spellings[word])
            figures = (count, utterances, utterances / size, score if has_rest else None)
            values = (group, spellings[0], self._pos[word], *figures, spellings, example)
            yield dict(zip(self.fields, values[self.by is None :], strict=True))


def count_words(
    data: Any,
    reading: Reading,
    rules: Rules | None,
    uncovered: bool,
    by: str | None,
    pos: Collection[str],
    speakers: tuple[str, ...] = (),
) -> WordTable:
    answer = by if rules and not uncovered else None
    if rules and answer and not (rules.labels if answer == "label" else rules.topics):
        raise fault("no-rules", f"this file gives no {answer}", Span(next(iter(rules.sources))))
    with open_log(data, reading, rules) as log:
        column = None if by is None or answer else log.find_column(by)
        counter = WordCounter(column, answer, rules if uncovered else None, speakers)
        counts = WordCounts(
            log.labelled(TokenKeepingLabeller(rules), counter)
            if rules
            else log.parts(counter.tally)
        )
    require_speakers(speakers, counts.speakers, Span(log.source.name))
    if not counts.group_sizes.total():
        raise fault("no-data", "there are no rows to count", Span(log.source.name))
    if column is not None and not counts.has_column:
        log.require_column(column, log.source.reader.fields)
    return WordTable(counts, by, pos)


def _keyness(here: Array, size: int, everywhere: Array, total: int) -> Array:
    """Dunning's (1993) log-likelihood ratio G², negative for a word that is rarer here."""
    elsewhere = everywhere - here
    cells = np.array([here, size - here, elsewhere, total - size - elsewhere], float)
    rates = everywhere / total
    expected = np.array([n * rate for n in (size, total - size) for rate in (rates, 1 - rates)])
    ratios = np.divide(cells, expected, out=np.ones_like(cells), where=cells > 0)
    scores: Array = 2 * (cells * np.log(ratios)).sum(axis=0) * np.sign(here - expected[0])
    return scores
