"""The three transcript formats of Ogura (2001), §3.1, with their gold boundaries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import TranscriptWord, Turn
from ruledsl.corpus.batch import Batch, Faults, Record
from ruledsl.corpus.chunk import Chunk, Reader, add_fields
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.ipadic import unidic_path
from ruledsl.corpus.lines import MAX_LINE, Lines, damage, is_damaged
from ruledsl.corpus.markup import strip_marks

_RULER = re.compile(r"-{3,}|`{3}")
_TIME = r"\d{1,3}:\d\d[:.]\d{1,3}"
_SAID = r"(?P<id>\d{1,9})\s+(?P<speaker>[^\s:：\d{][^\s:：]{0,15})\s?[:：](?P<text>.*)"
_NO_CONTINUATION = re.compile(rf"\[(?![?？])|{_TIME}-|\d{{4}}\s+[A-Z]")


@dataclass
class _Utterance:
    line: int
    record: Record
    parts: list[str] = field(default_factory=list)
    words: list[TranscriptWord] = field(default_factory=list)
    size: int = 0
    fault: Diagnostic | None = None


class Transcript:
    """Reads a line at a time. Marks apply to the next utterance, which may span lines."""

    OWN_FIELDS: ClassVar[tuple[str, ...]]
    LINE: ClassVar[re.Pattern[str]]  # starts an utterance
    MARK: ClassVar[re.Pattern[str]]
    EXPECTED: ClassVar[str]
    ENDS_AT_BLANK: ClassVar[bool] = True

    def __init__(self, file: str) -> None:
        self._batch = Batch(file)
        self._faults: Faults = {}
        self._open: _Utterance | None = None
        self._marks: Record = {}
        self._dialogue, self._last_id = 1, -1

    @classmethod
    def fields(cls) -> tuple[str, ...]:
        return ("dialogue", "id", "speaker", "text", "boundary", "strength", *cls.OWN_FIELDS)

    def feed(self, line: str, number: int) -> None:
        place = Span(self._batch.file, number)
        if is_damaged(line):
            self._read(line.encode(errors="replace").decode(), number)
            self._reject(damage(line, place), line)
        elif _RULER.fullmatch(line) or (not line and self.ENDS_AT_BLANK):
            self.close()
        elif line and not self._read(line, number):
            message = f"the line is not {self.EXPECTED}"
            hint = "if this is no transcript, give --input-format"
            self._reject(Diagnostic("bad-transcript", message, place, hint), line)

    def take(self, columns: Columns) -> Batch:
        """The utterances completed since the last call."""
        batch, self._batch = self._batch, Batch(self._batch.file)
        faults, self._faults = self._faults, {}
        add_fields(batch, columns, faults)
        return batch.checked(batch.texts, faults)

    def close(self) -> None:
        utterance, self._open = self._open, None
        if utterance is None:
            return
        try:
            turn = self._turn(utterance)
        except ValueError as error:
            turn, place = Turn("".join(utterance.parts)), Span(self._batch.file, utterance.line)
            utterance.fault = utterance.fault or Diagnostic("bad-transcript", str(error), place)
        if utterance.fault:
            self._faults[len(self._batch)] = utterance.fault
        self._batch.records.append(utterance.record | {"text": turn.text})
        self._batch.lines.append(utterance.line)
        self._batch.turns.append(turn._replace(speaker=utterance.record["speaker"]))
        self._batch.dialogues.append(utterance.record["dialogue"])

    def _reject(self, problem: Diagnostic, line: str) -> None:
        """The open utterance becomes a bad row, or else the line is one of its own."""
        if self._open:
            self._open.fault = self._open.fault or problem
        else:
            record = dict.fromkeys(self.fields()) | {"dialogue": str(self._dialogue)}
            self._open = _Utterance(problem.span.line, record, [line], fault=problem)
            self.close()

    def _start(self, found: re.Match[str], number: int) -> _Utterance:
        self.close()
        utterance_id = int(found["id"])
        if utterance_id < self._last_id and utterance_id <= 1:  # the numbering starts again
            self._dialogue += 1
        self._last_id = utterance_id
        strength = self._marks.pop("strength", None)
        record = dict.fromkeys(self.fields()) | self._marks
        record.update(dialogue=str(self._dialogue), id=found["id"], speaker=found["speaker"])
        record.update(boundary=bool(strength), strength=int(strength) if strength else None)
        self._marks = {}
        self._open = _Utterance(number, record)
        return self._open

    def _add(self, utterance: _Utterance, part: str) -> None:
        utterance.size += len(part)
        if utterance.size <= MAX_LINE:
            utterance.parts.append(part)

    def _read(self, line: str, number: int) -> bool:
        if mark := self.MARK.fullmatch(line):
            self.close()
            self._note(mark)
        elif found := self.LINE.fullmatch(line):
            utterance = self._start(found, number)
            self._add(utterance, found["text"])
            own = (item for item in found.groupdict().items() if item[0] in self.OWN_FIELDS)
            utterance.record.update(own)
        elif self._open and not _NO_CONTINUATION.match(line):
            self._add(self._open, line)
        else:
            self.close()
            return False
        return True

    def _turn(self, utterance: _Utterance) -> Turn:
        text, cues = strip_marks("".join(utterance.parts))
        return Turn(text, cues=cues)

    def _note(self, mark: re.Match[str]) -> None:
        self._marks.update((name, value) for name, value in mark.groupdict().items() if value)


class Tagged(Transcript):
    """`[2:topic:]`, then `00:00:180-00:02:540 0000 L:{F あ}{D それでは}…`."""

    OWN_FIELDS = ("topic", "relation", "start", "end")
    LINE = re.compile(rf"(?:(?P<start>{_TIME})-(?P<end>{_TIME})\s+)?{_SAID}")
    MARK = re.compile(r"\[(?P<strength>[12])[:：](?P<topic>[^:：]*)(?:[:：](?P<relation>.*))?\]")
    EXPECTED = "a boundary such as [1:topic:] or an utterance such as 0012 R:はい"


class Acts(Transcript):
    """`% L (働掛) … (応答) … (セグメント) 2`, then `3 S: …`."""

    OWN_FIELDS = ("initiation", "response")
    LINE = re.compile(_SAID)
    MARK = re.compile(r"%.*")
    EXPECTED = "a comment after % or an utterance such as 3 S: はい"

    _ACT = re.compile(r"[(（](働掛|応答|セグメント)[)）]")
    _NAMES: ClassVar = {"働掛": "initiation", "応答": "response", "セグメント": "strength"}

    def _note(self, mark: re.Match[str]) -> None:
        lead, *parts = self._ACT.split(mark[0])
        if lead.split() in (["%", "L"], ["%L"]):
            for name, value in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
                if value in ("1", "2", "１", "２") if name == "セグメント" else value.strip("-"):
                    self._marks[self._NAMES[name]] = value


class Morphemes(Transcript):
    """`[1] x`, then lines of `utterance serial speaker base-form tag`, then `EOS`."""

    OWN_FIELDS = ("mark",)
    LINE = re.compile(r"(?P<id>\d{1,9})\s+\d+\s+(?P<speaker>\S+)\s(?P<word>.+)\s(?P<tag>\S+)")
    MARK = re.compile(r"\[(?P<strength>[12]?)\](?:\s*(?P<mark>\S))?|EOS")
    EXPECTED = "a mark such as [1] x, a morpheme with its IPADIC tag, or EOS"
    ENDS_AT_BLANK = False

    def _read(self, line: str, number: int) -> bool:
        if mark := self.MARK.fullmatch(line):
            self.close()
            self._note(mark)
            return True
        if not (found := self.LINE.fullmatch(line)):
            return False
        utterance = self._open
        if utterance is None or utterance.record["id"] != found["id"]:
            utterance = self._start(found, number)
        if (path := unidic_path(found["tag"])) is None:
            return False
        if base := "".join(found["word"].split()):
            utterance.words.append(TranscriptWord(base, path))
        return True

    def _turn(self, utterance: _Utterance) -> Turn:
        return Turn("".join(word.base for word in utterance.words), words=tuple(utterance.words))


TRANSCRIPTS: dict[str, type[Transcript]] = {"tagged": Tagged, "morphemes": Morphemes, "acts": Acts}


def transcript_format(lines: list[str]) -> str | None:
    lines = [line for line in map(str.strip, lines) if not _RULER.fullmatch(line)]
    said = [found for found in map(Tagged.LINE.fullmatch, lines) if found]
    if any(re.match(r"% ?L\s+[(（]働掛|% C -", line) for line in lines):
        return "acts"
    words = [found for found in map(Morphemes.LINE.fullmatch, lines) if found]
    morphemes = sum(unidic_path(found["tag"]) is not None for found in words)
    marks = sum(bool(re.fullmatch(r"\[[12]?\] [ox-]", line)) for line in lines)
    if morphemes + marks and (morphemes + marks + lines.count("EOS")) * 2 > len(lines):
        return "morphemes"
    # `1 位: 東京` is no transcript: that takes a mark, a timing, a tag or a padded number.
    marks = sum(bool(Tagged.MARK.fullmatch(line)) for line in lines)
    certain = marks or any(
        found["start"] or re.match(r"0\d{3}", found["id"]) or re.search(r"\{[CDF] ", found["text"])
        for found in said
    )
    return "tagged" if certain and (len(said) + marks) * 2 >= len(lines) else None


@dataclass
class TranscriptChunk(Chunk):
    """Already parsed, because an utterance's lines depend on those before them."""

    batch: Batch

    def parse(self, speakers: bool = True) -> Batch:
        return self.batch


class TranscriptReader(Reader):
    def __init__(self, lines: Lines, format: type[Transcript]) -> None:
        self._lines = lines
        self._format = format
        self.fields = format.fields()

    def chunks(self) -> Iterator[TranscriptChunk]:
        transcript = self._format(self._lines.name)
        number = 0
        for block in self._lines:
            for line in block.split("\n")[:-1]:
                number += 1
                transcript.feed(line.strip(), number)
            yield TranscriptChunk(transcript.take(self.columns))
        transcript.close()
        yield TranscriptChunk(transcript.take(self.columns))
