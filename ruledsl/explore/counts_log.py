"""A whole log once it is coded: a few numbers for each row, with the rows themselves on disk."""

import pickle
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from scipy import sparse

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Record
from ruledsl.explore.counts_coding import CodedRows, Numbered, list_codes
from ruledsl.explore.speakers import is_conversation
from ruledsl.runtime.rules import Rules


class CodedLog:
    """Good rows are numbered from 0 in the input's order. Bad ones are only in `errors`.

    Whether the rows are a list, and no dialogue, is known only once they are all read. Each then
    gets the topic that it would have alone, and `topics_cut_short` counts those that this changes.
    `are_dialogue` says from the log's fields whether its rows are known to follow one another.
    """

    def __init__(
        self,
        rules: Rules,
        parts: Iterable[CodedRows],
        are_dialogue: Callable[[Collection[str]], bool],
    ) -> None:
        self.rules = rules
        self.codes = list_codes(rules)
        self.errors: list[tuple[Span, str]] = []
        self.files: set[str] = set()
        self.fields: dict[str, None] = {}
        self.speakers: dict[str, None] = {}
        self._spool = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._offsets = []  # in the spool, of each part's turns and records
        kept = []
        for part in parts:
            self.errors += part.errors
            self.files |= part.files
            self.fields |= dict.fromkeys(part.fields)
            self.speakers |= part.speakers
            self._offsets.append((self._store(part.turns), self._store(part.records)))
            kept.append(part._replace(turns=b"", records=b"", errors=[], speakers={}))

        self._first_rows = np.cumsum([0, *(len(part.cuts) for part in kept)])
        self.cuts = _joined(part.cuts for part in kept).astype(bool)
        self.lines = _joined(part.lines for part in kept)
        self.dialogues = _merged(part.dialogues for part in kept)
        self.groups = _merged(part.groups for part in kept)
        self.uncovered_hashes = _joined(part.uncovered_hashes for part in kept)
        codes = _joined(part.codes for part in kept)
        edges = np.insert(_joined(part.code_counts for part in kept), 0, 0).cumsum(dtype=np.int32)
        self.is_list = bool(rules.topics) and not (
            self.has_dialogues or are_dialogue(self.fields) or is_conversation(self.speakers)
        )
        self.topics_cut_short = 0
        if self.is_list:
            is_topic = np.array([code.kind == "topic" for code in self.codes])[codes]
            own = _joined(part.own_topics for part in kept)
            self.topics_cut_short = int((codes[is_topic] != own).sum())
            codes[is_topic], self.cuts[:] = own, True
        del kept
        # 1 where a row has a code.
        self.has = sparse.csr_array(
            (np.ones_like(codes), codes, edges), shape=(len(self), len(self.codes))
        )
        self._by_code = self.has.tocsc()

    def __len__(self) -> int:
        return len(self.cuts)

    @property
    def has_dialogues(self) -> bool:
        return len(self.dialogues.values) > 1

    def codes_of(self, kind: str) -> list[int]:
        """Those that have a name."""
        return [n for n, code in enumerate(self.codes) if code.kind == kind and code.name]

    def rows_with(self, code: int) -> Array:
        """In order."""
        matrix = self._by_code
        rows: Array = matrix.indices[matrix.indptr[code] : matrix.indptr[code + 1]]
        return rows

    def row_codes(self, kind: str) -> Array:
        """Each row's label or topic, or -1."""
        found = np.full(len(self), -1, np.int32)
        for code in self.codes_of(kind):
            found[self.rows_with(code)] = code
        return found

    def batches(self) -> Iterator[tuple[slice, list[Record], list[str]]]:
        """Some rows at a time, with the record and the file of each."""
        for number, (_, offset) in enumerate(self._offsets):
            records, files = self._load(offset)
            yield slice(*self._first_rows[number : number + 2]), records, files

    def turns(self, rows: Array) -> list[Turn]:
        """Of these rows, in this order."""
        order = np.argsort(rows, kind="stable")
        shares = np.split(rows[order], np.searchsorted(rows[order], self._first_rows[1:-1]))
        found = []
        for own, first, (offset, _) in zip(shares, self._first_rows, self._offsets, strict=False):
            turns = self._load(offset) if len(own) else []
            found += [Turn(*turns[row]) for row in (own - first).tolist()]
        return [found[place] for place in np.argsort(order).tolist()]

    def _store(self, pickled: bytes) -> int:
        offset = self._spool.tell()
        self._spool.write(pickled)
        return offset

    def _load(self, offset: int) -> Any:
        self._spool.seek(offset)
        return pickle.load(self._spool)


def _joined(arrays: Iterable[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *arrays])


def _merged(columns: Iterable[Numbered]) -> Numbered:
    seen: dict[str, int] = {}
    numbers = _joined(
        np.array([seen.setdefault(value, len(seen)) for value in values], np.int32)[own]
        for values, own in columns
    )
    return Numbered(list(seen), numbers)
