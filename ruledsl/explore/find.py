"""Every hit of a pattern in a log, with the text on both sides: a concordance."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import compress
from typing import Any, NamedTuple, Protocol

import msgspec

from ruledsl.batch.labeller import Answer, Labeller
from ruledsl.corpus.batch import Batch, Record
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter
from ruledsl.explore.arguments import AnyRules
from ruledsl.explore.query import Query, compile_query
from ruledsl.explore.reading import Log, Reading, open_log, strict_reading
from ruledsl.induce.task import Progress
from ruledsl.runtime.inputs import as_now
from ruledsl.runtime.result import Result
from ruledsl.runtime.slots import Slot

FIELDS = ("line", "left", "match", "right", "start", "end", "value")


class Hits(NamedTuple):
    """`rows` has a row for each hit. The rest are in the order of `FIELDS`."""

    rows: Batch
    left: list[str]
    match: list[str]
    right: list[str]
    start: list[int]
    end: list[int]
    value: list[Any]


class HitFormat(Protocol):
    def header(self) -> bytes: ...

    def format(self, hits: Hits) -> bytes: ...


class HitRecords:
    """JSONL, or CSV if the input's columns are given: a row's own fields, then the hit's."""

    def __init__(self, csv: Survey | None = None, bom: bool = False) -> None:
        self._writer = CsvWriter(FIELDS, csv, bom) if csv else JsonlWriter(FIELDS)
        self.header = self._writer.header

    def format(self, hits: Hits) -> bytes:
        return self._writer.format(hits.rows, [hits.rows.lines, *hits[1:]])


@dataclass
class Tally:
    """`sums` has "hits", "utterances" with one, all "rows", and "inside" as `_HitView` says."""

    sums: Counter[str] = field(default_factory=Counter)
    dialogues: set[str] = field(default_factory=set)
    dialogues_with_hits: set[str] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.sums.update(other.sums)
        self.dialogues |= other.dialogues
        self.dialogues_with_hits |= other.dialogues_with_hits


def find(
    pattern: str,
    data: Any,
    rules: AnyRules | None = None,
    *,
    now: date | str | None = None,
    jobs: int | None = 1,
    progress: Progress | None = None,
    **reading: Any,
) -> list[Record]:
    """The records of `ruledsl find --format jsonl`: one for each hit, in the input's order.

    `data` is a file, a folder, a list of files, a DataFrame or mappings. The pattern may use the
    names in `rules`. `reading` takes the options of `read_dataset`. Bad rows are an error.
    """
    query, decoder = compile_query(pattern, rules), msgspec.json.Decoder(float_hook=float)
    with strict_reading(jobs, progress, **reading) as strict:
        outputs = search(query, data, strict, lambda _: HitRecords(), Tally(), now)
        return [record for output in outputs for record in decoder.decode_lines(output)]


def search(
    query: Query,
    data: Any,
    reading: Reading,
    format_for: Callable[[Log], HitFormat | None],
    tally: Tally,
    now: date | str | None = None,
) -> Iterator[bytes]:
    """The hits as they are found, which are also added to `tally`. With no format, only that."""
    with open_log(data, reading, query.rules) as log:
        if format := format_for(log):
            yield format.header()
        labeller = Labeller(query.rules, now=as_now(now))
        for output, part in log.labelled(labeller, _HitView(query, format)):
            tally.add(part)
            yield output


class _HitView:
    """It also counts the rows with no hit that have a plain word's characters "inside" others."""

    def __init__(self, query: Query, format: HitFormat | None) -> None:
        self._word, self._format = query.word and query.word.lower(), format
        self._tag = None if query.rules.slots else len(query.rules.statement_names) - 1

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        texts = batch.texts
        if self._tag is None:
            found: list[Any] = [result.slots for result, _ in answers]
        else:
            found = [_tag_hits(result, self._tag) for result, _ in answers]
        with_hits = list(compress(range(len(found)), found))
        rows = [row for row in with_hits for _ in found[row]]
        sums = Counter(hits=len(rows), utterances=len(with_hits), rows=len(batch))
        if word := self._word:
            folded = map(str.lower, texts) if word != word.upper() else texts
            sums["inside"] = sum(not found[row] for row, text in enumerate(folded) if word in text)
        tally = Tally(sums, set(batch.dialogues), {batch.dialogues[row] for row in with_hits})
        if not (rows and self._format):
            return pickle.dumps((b"", tally))
        _, starts, ends, matches, values = map(
            list, zip(*(hit for row in with_hits for hit in found[row]), strict=True)
        )
        left = [texts[row][:start] for row, start in zip(rows, starts, strict=True)]
        right = [texts[row][end:] for row, end in zip(rows, ends, strict=True)]
        hits = Hits(batch.take(rows), left, matches, right, starts, ends, values)
        return pickle.dumps((self._format.format(hits), tally))


def _tag_hits(result: Result, tag: int) -> list[Slot]:
    """From the first match in the utterance to the last, or all of it if only clauses hold."""
    if tag not in result.annotations:
        return []
    text = result.turn.text
    matches = [each for each in result.evidence(tag).get(0, ()) if each.text]
    start = min((each.start for each in matches), default=0)
    end = max((each.end for each in matches), default=len(text))
    return [Slot("", start, end, text[start:end], None)]
