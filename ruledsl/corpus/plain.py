"""Plain text: an utterance a line, after any time and speaker. A blank line ends a dialogue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk, Reader, add_fields
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.lines import Lines, damage, is_damaged
from ruledsl.corpus.prefixes import COLON, Style, speaker_style, split_speaker, split_times

NO_COLUMNS = Columns()
_ADJACENT_LINES = re.compile(r"\S[^\S\n]*\n[^\S\n]*\S")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Layout(NamedTuple):
    """What a file's first lines show of how its lines are written."""

    style: Style = COLON
    times: tuple[str, ...] = ()  # which of `start` and `end` the lines have
    double_spaced: bool = False  # a blank line follows every utterance, and so ends no dialogue


PLAIN = Layout()


@dataclass
class PlainChunk(Chunk):
    file: str
    text: str
    first_line: int
    first_dialogue: int
    with_speakers: bool
    columns: Columns = NO_COLUMNS
    layout: Layout = PLAIN

    def parse(self, speakers: bool = True) -> Batch:
        texts, batch = self._utterances()
        faults = {}
        if is_damaged(self.text):
            for row, text in enumerate(texts):
                if is_damaged(text):
                    faults[row] = damage(text, Span(self.file, batch.lines[row]))
        if self.layout.times:
            starts, ends, rests = zip(*map(split_times, texts), strict=True) if texts else [()] * 3
            texts = list(rests)
        if self.with_speakers:
            pairs = [split_speaker(text, self.layout.style) for text in texts]
            texts = [text for _, text in pairs]
            batch.records = [
                {"dialogue": dialogue, "speaker": speaker, "text": text}
                for dialogue, (speaker, text) in zip(batch.dialogues, pairs, strict=True)
            ]
            batch.turns = [Turn(text, name) for name, text in pairs] if speakers else list(texts)
        else:
            batch.records = [{"text": text} for text in texts]
            batch.turns = list(texts)
        if self.layout.times:
            for record, start, end in zip(batch.records, starts, ends, strict=True):
                record.update(zip(self.layout.times, (start, end), strict=False))
        add_fields(batch, self.columns, faults)
        return batch.checked(texts, faults)

    def _utterances(self) -> tuple[list[str], Batch]:
        lines = self.text.split("\n")[:-1]
        batch = Batch(self.file, ended=not lines[-1].strip())
        texts: list[str] = []
        dialogue, start = self.first_dialogue, 0
        blanks = [at for at, line in enumerate(lines) if not line or line.isspace()]
        for end in [*blanks, len(lines)]:
            if start < end:
                texts += lines[start:end]
                batch.lines += range(self.first_line + start, self.first_line + end)
                batch.dialogues += [str(dialogue)] * (end - start)
                dialogue += 1
            start = end + 1
        if self.layout.double_spaced:
            batch.dialogues, batch.ended = ["1"] * len(texts), False
        return texts, batch


class PlainReader(Reader):
    def __init__(self, lines: Lines, format: str) -> None:
        """`format` is `text`, `dialogue` or `timed`."""
        self._lines = lines
        self._with_speakers, self._layout = format == "dialogue", PLAIN
        if format != "text":
            head = lines.first_lines()
            times: tuple[str, ...] = ()
            if format == "timed":
                parts = list(map(split_times, head))
                times = ("start", "end") if any(end for _, end, _ in parts) else ("start",)
                head = [rest for _, _, rest in parts]
            style = speaker_style(head, expected=True)
            self._with_speakers |= style is not None
            names = {split_speaker(line, style or COLON)[0] for line in head}
            is_talk = len(head) > 2 and (bool(times) or len(names) > 1)
            double_spaced = is_talk and not _ADJACENT_LINES.search(lines.head)
            self._layout = Layout(style or COLON, times, double_spaced)
        fields = ("dialogue", "speaker", "text") if self._with_speakers else ("text",)
        self.fields = (*fields, *self._layout.times)

    def chunks(self) -> Iterator[PlainChunk]:
        line, dialogue, ended = 1, 0, True
        for block in self._lines:
            body = block.strip()
            if body and (ended or block[: block.index("\n") + 1].isspace()):
                dialogue += 1
            yield PlainChunk(
                self._lines.name,
                block,
                line,
                dialogue,
                self._with_speakers,
                self.columns,
                self._layout,
            )
            dialogue += len(_BLANK_LINES.findall(body))
            ended = block[block.rfind("\n", 0, -1) + 1 :].isspace()
            line += block.count("\n")
