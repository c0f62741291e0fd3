"""WebVTT and SRT, as meeting tools and recognisers write them: an utterance for each cue.

The library is given one block at a time, because it tells no line numbers, and passes over a
block that it cannot read. Only the times are taken from it, since it rewrites the text of SRT.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from ruledsl.corpus.memory import Rows
from ruledsl.corpus.prefixes import ACCOUNT, BRACKETS, COLON, Style, speaker_style, split_speaker

_TIMINGS = re.compile(r"\s*\d[\d:.,]*\s*-->")
_NO_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s([^<>]*)>")
# Tags; the reading over a word, which is not said twice; and {\an8}, which places an SRT cue.
# The library would also take <Enter> and the middle of 3<5 and 6>2 for tags.
_MARK = re.compile(
    r"""<r[tp]>[^<]*
    | </?(?:[biuscv]|lang|ruby|r[tp]|font|span|em|strong)(?:\.[\w.-]+)?\s*>
    | <lang(?:\.[\w.-]+)?\s[\w-]+> | <(?:font|span)\s[^<>=]*=[^<>]*>
    | <(?:\d+:)?\d\d:\d\d[.,]\d{3}> | \{\\[^{}]*\}""",
    re.VERBOSE | re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, &copy is part of a URL
_DASH = r"[-‐–—－](?![\d-])[ \u3000]*"  # it marks a change of speaker, but is no minus sign
_FIRST_DASH = re.compile(_DASH)
_NEXT_DASH = re.compile(rf"\n{_DASH}")
_DASH_AFTER_SENTENCE = re.compile(rf"(?<=[.?!。？！…])\n{_DASH}")
FLASH_SECONDS = 0.05  # a cue this short is not there to be read; YouTube's last 0.01
# Lines are wrapped at a space in English, and anywhere in Japanese.
_WRAP_AT_SPACE = re.compile(r"(?<=[\0-\u2e7f])\n(?=[\0-\u2e7f])")


class _Speech(NamedTuple):
    line: int
    start: str | None  # None where the block is no cue
    end: str | None
    voice: str | None
    text: str


def read_subtitles(text: str, file: str, format: str) -> Rows:
    speeches = [each for line, block in _blocks(text) for each in _speeches(block, line, format)]
    speeches = _without_rolling(speeches)
    style = None
    if not any(speech.voice for speech in speeches):
        texts = [_by_dash(speech.text)[0] for speech in speeches if speech.start and speech.text]
        style = speaker_style(texts, True, (BRACKETS, COLON, ACCOUNT))
    has_speakers = style is not None or any(speech.voice for speech in speeches)
    rows = Rows(file)
    for speech in speeches:
        parts = _by_dash(speech.text) if speech.start and not speech.voice else [speech.text]
        for speaker, said in (each for part in parts for each in _by_speaker(part, style)):
            record = {"start": speech.start, "end": speech.end}
            if has_speakers:
                record["speaker"] = speech.voice or speaker
            record["text"] = _WRAP_AT_SPACE.sub(" ", said).replace("\n", "")
            if speech.start:
                rows.add(record, speech.line, f"{speech.voice}{speech.text}")
            else:
                example = "00:00:01.000 --> 00:00:02.500".replace(
                    ".", "," if format == "srt" else "."
                )
                message = f"the cue has no line of times such as {example}"
                rows.add_bad(record, speech.line, "bad-cue", message)
    return rows


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """A block ends at a blank line, or where another cue's times follow with none."""
    block: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not line or (line.isspace() and not (block and _TIMINGS.match(block[-1]))):
            if block:
                yield number - len(block), block
            block = []
            continue
        if block and _TIMINGS.match(line) and (len(block) > 1 or _TIMINGS.match(block[0])):
            end = len(block) - block[-1].strip().isdecimal()  # that is the next cue's number
            yield number - len(block), block[:end]
            block = block[end:]
        block.append(line)


def _speeches(block: list[str], line: int, format: str) -> Iterator[_Speech]:
    at = next((at for at, text in enumerate(block[:2]) if _TIMINGS.match(text)), None)
    if at is None and _NO_CUE.match(block[0].lstrip()):
        return
    payload = block[(at or 0) + 1 :]
    cue = None if at is None else _cue(block[at], payload, format)
    if cue is None:
        yield _Speech(line, None, None, None, "\n".join(block))
        return
    before, *spans = _VOICE.split("\n".join(payload))
    for voice, marked in zip(["", *spans[::2]], [before, *spans[1::2]], strict=True):
        text = marked and _without_marks(marked)
        if text or voice or not spans:
            yield _Speech(line, cue.start, cue.end, html.unescape(voice).strip() or None, text)


def _cue(timings: str, payload: list[str], format: str) -> webvtt.Caption | None:
    opening = ["WEBVTT", ""] if format == "vtt" else ["1"]
    lines = [*opening, timings, *(line.replace("-->", "--&gt;") for line in payload), ""]
    try:
        cues = webvtt.from_buffer(lines, format=format).captions
    except (MalformedCaptionError, MalformedFileError):
        return None
    return cues[0] if cues else None


def _without_marks(marked: str) -> str:
    text = _MARK.sub("", _LINE_BREAK.sub("\n", marked))
    lines = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))


def _without_rolling(speeches: list[_Speech]) -> list[_Speech]:
    """YouTube shows a line as it is said, then for an instant alone, then above the next one."""
    above = ["", *(speech.text.rpartition("\n")[2] for speech in speeches)]
    pairs = list(zip(above, speeches, strict=False))
    if not any(line and speech.text == line and _is_flash(speech) for line, speech in pairs):
        return speeches
    return [
        speech._replace(text=speech.text.removeprefix(f"{line}\n"))
        for line, speech in pairs
        if not (speech.text in ("", line) and _is_flash(speech))
    ]


def _is_flash(speech: _Speech) -> bool:
    if not (speech.start and speech.end):
        return False
    parts = zip(speech.start.split(":"), speech.end.split(":"), (3600, 60, 1), strict=True)
    return sum((float(end) - float(start)) * unit for start, end, unit in parts) < FLASH_SECONDS


def _by_dash(text: str) -> list[str]:
    """Each speaker's words in a cue may start with a dash, which the first may leave out."""
    if (first := _FIRST_DASH.match(text)) and _NEXT_DASH.search(text):
        return _NEXT_DASH.split(text[first.end() :])
    return _DASH_AFTER_SENTENCE.split(text)


def _by_speaker(text: str, style: Style | None) -> list[tuple[str | None, str]]:
    """Two people may share a cue, with a line each."""
    if style is None:
        return [(None, text)]
    parts = [split_speaker(line, style) for line in text.split("\n")]
    return parts if all(name for name, _ in parts) else [split_speaker(text, style)]
