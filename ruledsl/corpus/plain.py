"""Plain text: an utterance a line, perhaps after `speaker:`. A blank line ends a dialogue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk, Reader, add_fields
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.lines import Lines, damage, is_damaged

NO_COLUMNS = Columns()
_BLANK_LINES = re.compile(r"\n\s*\n")
_SPEAKER = re.compile(
    r"""\s* ( [^:：、。,!?！？「」『』"{}/]{1,24} )   # a short name, not a clause
    (?: (?<!\d)[:：] | [:：](?!\d\d) )               # not a time of day
    (?! // | \\ ) \s*                                # nor a URL or a drive
    """,
    re.VERBOSE,
)


def split_speaker(line: str) -> tuple[str | None, str]:
    match = _SPEAKER.match(line)
    if match and (speaker := match[1].strip()):
        return speaker, line[match.end() :]
    return None, line


def has_speakers(lines: list[str], expected: bool) -> bool:
    """Unless they are expected, speakers must take turns: `注意: …` alone is an utterance."""
    names = [name for name, _ in map(split_speaker, lines) if name]
    if expected:
        return len(names) * 2 > len(lines) or (len(names) * 2 == len(lines) > 2)
    return len(names) >= 0.9 * len(lines) and 2 <= len(set(names)) <= len(names) / 2


@dataclass
class PlainChunk(Chunk):
    file: str
    text: str
    first_line: int
    first_dialogue: int
    with_speakers: bool
    columns: Columns = NO_COLUMNS

    def parse(self, speakers: bool = True) -> Batch:
        texts, batch = self._utterances()
        faults = {}
        if is_damaged(self.text):
            for row, text in enumerate(texts):
                if is_damaged(text):
                    faults[row] = damage(text, Span(self.file, batch.lines[row]))
        if self.with_speakers:
            pairs = list(map(split_speaker, texts))
            texts = [text for _, text in pairs]
            batch.records = [
                {"dialogue": dialogue, "speaker": speaker, "text": text}
                for dialogue, (speaker, text) in zip(batch.dialogues, pairs, strict=True)
            ]
            batch.turns = [Turn(text, name) for name, text in pairs] if speakers else list(texts)
        else:
            batch.records = [{"text": text} for text in texts]
            batch.turns = list(texts)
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
        return texts, batch


class PlainReader(Reader):
    def __init__(self, lines: Lines, with_speakers: bool) -> None:
        self._lines = lines
        self._with_speakers = with_speakers
        self.fields = ("dialogue", "speaker", "text") if with_speakers else ("text",)

    def chunks(self) -> Iterator[PlainChunk]:
        line, dialogue, ended = 1, 0, True
        for block in self._lines:
            body = block.strip()
            if body and (ended or block[: block.index("\n") + 1].isspace()):
                dialogue += 1
            yield PlainChunk(
                self._lines.name, block, line, dialogue, self._with_speakers, self.columns
            )
            dialogue += len(_BLANK_LINES.findall(body))
            ended = block[block.rfind("\n", 0, -1) + 1 :].isspace()
            line += block.count("\n")
