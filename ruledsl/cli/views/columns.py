"""The input's own fields as table columns, sized once so that rows can stream."""

import json
from collections.abc import Collection, Iterable

from rich.cells import cell_len

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.screen import Screen
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch

GAP = "  "
WIDEST = 32  # cells; a longer value pushes its own row aside, and is never cut
SAMPLE_ROWS = 200


def width_for(values: Iterable[str]) -> int:
    return min(max(map(cell_len, values), default=0), WIDEST)


def shown(value: object) -> str:
    if isinstance(value, str):
        return safe(value)
    return "" if value is None else safe(json.dumps(value, ensure_ascii=False, default=str))


def utterance(turn: Turn | str) -> str:
    if isinstance(turn, str):
        return safe(turn)
    if turn.error:
        return safe(f"(bad row: {turn.error})")
    return safe(turn.text or " ".join(turn.features or ()))


class InputColumns:
    """The fields of the first rows, but for those that the table shows in another way."""

    def __init__(
        self,
        sample: Batch,
        omitted: set[str],
        added: Collection[str],
        screen: Screen,
        titled: bool = True,
    ) -> None:
        records = sample.records[:SAMPLE_ROWS]
        names = dict.fromkeys(name for record in records for name in record)
        self._added = set(added)
        self._screen = screen
        self._known = omitted | names.keys()
        self.titled = titled
        self._widths = {
            name: width_for([self._title(name), *(shown(record.get(name)) for record in records)])
            for name in names
            if name not in omitted
        }

    def titles(self) -> str:
        paint = self._screen.paint
        return "".join(
            paint(self._title(name), "quiet", width) + GAP for name, width in self._widths.items()
        )

    def cells(self, batch: Batch) -> list[str]:
        """What stands before each row's utterance."""
        columns = [self._column(batch, name, width) for name, width in self._widths.items()]
        rows = list(map("".join, zip(*columns, strict=True))) if columns else [""] * len(batch)
        if not self._known.issuperset(set().union(*batch.records)):
            for row, record in enumerate(batch.records):
                late = (name for name in record if name not in self._known)
                rows[row] += "".join(f"{safe(name)}={shown(record[name])}{GAP}" for name in late)
        return rows

    def _column(self, batch: Batch, name: str, width: int) -> list[str]:
        values = [shown(record.get(name)) for record in batch.records]
        cell_of = {value: self._screen.paint(value, "", width) + GAP for value in set(values)}
        return [cell_of[value] for value in values]

    def _title(self, name: str) -> str:
        if not self.titled:
            return ""
        return safe(f"input_{name}" if name in self._added else name)
