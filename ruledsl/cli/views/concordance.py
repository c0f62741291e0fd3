"""Hits in a column down the middle of the screen, with the text on both sides."""

from collections.abc import Callable

from rich.cells import cell_len

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP, shown, width_for
from ruledsl.cli.views.screen import Screen
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.explore.find import Hits, Tally

SIDE = 40  # the most cells before a hit; more shows more, and leaves less room after it
LEAST_SIDE = 10
LINE_DIGITS = 5  # a larger number pushes its own row aside


class Concordance:
    """A row starts with its line, its dialogue and its speaker, sized by a `sample` of the log."""

    def __init__(self, sample: Batch, roles: Columns, screen: Screen) -> None:
        self._screen = screen
        names = [name for name in (roles.dialogue, roles.speaker) if name in sample.fields]
        if any(record.get("file") != record.get(roles.dialogue) for record in sample.records):
            names[:0] = ["file"] * ("file" in sample.fields)  # unless it names the dialogue
        self._widths = {
            name: width_for({shown(record.get(name)) for record in sample.records})
            for name in names
        }
        lead = sum(width + len(GAP) for width in (LINE_DIGITS, *self._widths.values()))
        self._room = screen.width and max(screen.width - lead - 1, 3 * LEAST_SIDE)
        self._side = min(SIDE, (self._room - LEAST_SIDE) // 2) if self._room else SIDE
        self._marked = screen.paint("{}", "match") if screen.colour else "【{}】"

    def header(self) -> bytes:
        return b""

    def format(self, hits: Hits) -> bytes:
        paint, rows = self._screen.paint, hits.rows
        columns = [[paint(f"{line:{LINE_DIGITS}}", "quiet") for line in rows.lines]]
        for name, width in self._widths.items():
            values = [shown(record.get(name)) for record in rows.records]
            cells = {value: paint(value, "quiet", width) for value in set(values)}
            columns.append(list(map(cells.__getitem__, values)))
        columns.append(list(map(self._line, hits.left, hits.match, hits.right, hits.value)))
        return self._screen.encode(list(map(GAP.join, zip(*columns, strict=True))))

    def _line(self, left: str, match: str, right: str, value: object) -> str:
        left, size = _fitted(safe(left[-self._side - 1 :]), self._side, lambda t, n: "…" + t[n:])
        match, right = safe(match), safe(right)
        note = "" if value is None else f"{GAP}= {shown(value)}"
        if self._room:
            room = max(self._room - self._side - cell_len(match + note) - 4, LEAST_SIDE)
            right, _ = _fitted(right[: room + 1], room, lambda text, n: text[:-n] + "…")
        hit = self._marked.format(match)
        return f"{' ' * (self._side - size)}{left}{hit}{right}{self._screen.paint(note, 'name')}"


def _fitted(text: str, room: int, shortened: Callable[[str, int], str]) -> tuple[str, int]:
    """With its width. `shortened` takes some characters off, and marks the place."""
    fitted, cut = text, 0
    while (size := cell_len(fitted)) > room:
        cut += (size - room + 1) // 2  # a character has at most two cells
        fitted = shortened(text, cut)
    return fitted, size


def totals(tally: Tally) -> dict[str, int]:
    """The record of `--count`."""
    sums = tally.sums
    return {
        "hits": sums["hits"],
        "utterances": sums["utterances"],
        "dialogues": len(tally.dialogues_with_hits),
        "total_utterances": sums["rows"],
        "total_dialogues": len(tally.dialogues),
    }


def describe_totals(tally: Tally) -> str:
    hits, utterances, dialogues, all_utterances, all_dialogues = totals(tally).values()
    text = f"{counted(hits, 'hit')} in {utterances:,} of {counted(all_utterances, 'utterance')}"
    return (
        f"{text}, and in {dialogues:,} of {all_dialogues:,} dialogues"
        if all_dialogues > 1
        else text
    )
