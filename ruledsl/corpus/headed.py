"""A speaker and a time on one line and the words below, as Zoom's saved captions have them."""

import re

from ruledsl.corpus.batch import Record
from ruledsl.corpus.memory import Rows
from ruledsl.corpus.prefixes import CLOCK, SENDER

_NAME = r"(?P<speaker>[^\[\]【】:：。\t]{1,60}?)"
_START = rf"(?P<start>{CLOCK})"
_ZOOM_CHAT = re.compile(rf"{_START}\s+{SENDER}")
_HEADINGS = [
    _ZOOM_CHAT,
    re.compile(rf"\[{_NAME}\] {_START}"),
    re.compile(rf"【{_NAME}】\s*{_START}?"),
    re.compile(rf"\[{_START}\] *{_NAME}[:：]"),
    re.compile(rf"{_NAME}\s+[(\[]?{_START}[)\]]?:?"),
]


def _form(line: str) -> re.Pattern[str] | None:
    return next((form for form in _HEADINGS if form.fullmatch(line.strip())), None)


def _headings(lines: list[str], form: re.Pattern[str] | None) -> list[re.Match[str] | None]:
    """Right below a heading, a line such as 【至急】 is speech, unless it names a known speaker."""
    found = [form.fullmatch(line) if form else None for line in lines]
    pairs = zip([None, *found], found, strict=False)
    speakers = {lower["speaker"] for upper, lower in pairs if lower and not upper}
    headings: list[re.Match[str] | None] = []
    for match in found:
        is_below = bool(headings and headings[-1])
        headings.append(None if match and is_below and match["speaker"] not in speakers else match)
    return headings


def is_headed(head: list[str], expected: bool) -> bool:
    """Headings must come first and often, and most must have plain words below them.

    Unless speakers are `expected`, a name must also come back.
    """
    form = _form(head[0])
    if form is None or form is _ZOOM_CHAT:
        return form is not None
    lines = list(map(str.strip, head))
    headings = _headings(lines, form)
    names = [found["speaker"] for found in headings if found]
    below = (line for found, line in zip(headings, lines[1:], strict=False) if found)
    if sum(not form.fullmatch(line) for line in below) * 2 <= len(names):
        return False
    comes_back = len(set(names)) < len(names)
    return len(names) * 4 >= len(head) and (comes_back or (expected and len(names) > 1))


def read_headed(text: str, file: str) -> Rows:
    """The first heading gives the form of all."""
    rows = Rows(file)
    lines = list(map(str.strip, text.split("\n")))
    headings = _headings(lines, _form(next(filter(None, lines), "")))
    above: Record = {"start": None, "speaker": None}
    for number, (line, found) in enumerate(zip(lines, headings, strict=True), 1):
        if found:
            above = above | found.groupdict()
        elif line:
            rows.add(above | {"text": line}, number, f"{above['speaker']}{line}")
    return rows
