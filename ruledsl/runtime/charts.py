"""Charts rows together, so that it is quick to read a batch's explanations in order."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter, itemgetter
from weakref import ref

from ruledsl.core.arrays import Ragged
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.runtime.explain import Chart, Explainer
from ruledsl.runtime.scanner import CHUNK_ROWS

# A row just after a chart gets one this many times as long. More reaches full speed sooner, and
# wastes more on a reader who stops.
_GROWTH = 8
_CHARTS_KEPT = 6  # a trace asks several things of one utterance, and of its neighbours

_first_row = attrgetter("rows.start")
_recent: list[tuple[object, Chart]] = []  # with their batches' keys, the latest first


class KeptTokens:
    """What a batch's scan leaves for its explanations. It only saves time, so copies are empty."""

    def __init__(self) -> None:
        # By their first rows. They keep no vocabulary alive.
        self._chunks: list[tuple[int, Ragged, ref[Vocabulary]]] = []
        self.charts: list[Chart] = []  # of every row, or none

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return KeptTokens, ()

    def clear(self) -> None:
        self._chunks, self.charts = [], []

    def add(self, start: int, tokens: TokenBatch) -> None:
        rows = Ragged(tokens.offsets, tokens.ids.copy())
        self._chunks.append((start, rows, ref(tokens.vocabulary)))

    def rows(self, start: int, stop: int) -> TokenBatch | None:
        """As many of these rows as one chunk has."""
        if index := bisect_right(self._chunks, start, key=itemgetter(0)):
            first, rows, vocabulary = self._chunks[index - 1]
            if alive := vocabulary():
                return TokenBatch(*rows.rows(start - first, stop - first), alive)
        return None


def chart_of(
    explainer: Explainer, key: object, turns: Sequence[Turn | str], kept: KeptTokens, row: int
) -> Chart:
    """A chart that has this row. `key` is an object that no other batch has."""
    global _recent
    if kept.charts:
        return kept.charts[bisect_right(kept.charts, row, key=_first_row) - 1]
    size, recent = 1, _recent  # the list is replaced and never changed, so threads need no lock
    for each in recent:
        if each[0] is key:
            rows = each[1].rows
            if row in rows:
                if each is not recent[0]:
                    _recent = [each, *(other for other in recent if other is not each)]
                return each[1]
            if 0 <= row - rows.stop < _GROWTH * len(rows):
                size = max(size, min(_GROWTH * len(rows), CHUNK_ROWS))
    own = [Turn() if isinstance(t, Turn) and t.error else t for t in turns[row : row + size]]
    tokens = kept.rows(row, row + size) or encode(own)
    with LOCK:
        chart = Chart(explainer, own, next(explainer.scanner.scan(tokens)), row)
    _recent = [(key, chart), *recent[: _CHARTS_KEPT - 1]]
    return chart
