"""A speaker and a time on one line and the words below, as Zoom's saved captions have them."""

import re
from itertools import pairwise

from ruledsl.corpus.batch import Record
from ruledsl.corpus.memory import Rows
from ruledsl.corpus.prefixes import CLOCK

_NAME = r"(?P<speaker>[^\[\]【】:：。\t]{1,60}?)"
_START = rf"(?P<start>{CLOCK})"
_HEADINGS = [
    re.compile(rf"\[{_NAME}\] {_START}"),
    re.compile(rf"【{_NAME}】\s*{_START}?"),
    re.compile(rf"\[{_START}\] *{_NAME}[:：]"),
    re.compile(rf"{_NAME}\s+[(\[]?{_START}[)\]]?:?"),
]


def _form(line: str) -> re.Pattern[str] | None:
    return next((form for form in _HEADINGS if form.fullmatch(line.strip())), None)


def is_headed(head: list[str]) -> bool:
    """Headings must come first and often, each with words below it, and a name must come back."""
    if not (form := _form(head[0])):
        return False
    headings = [form.fullmatch(line.strip()) for line in head]
    names = [found["speaker"] for found in headings if found]
    if any(upper and lower for upper, lower in pairwise(headings)):
        return False
    return len(names) * 4 >= len(head) and len(set(names)) < len(names)


def read_headed(text: str, file: str) -> Rows:
    """The first heading gives the form of all. The line right after one is never another."""
    rows = Rows(file)
    form = _form(text.lstrip().partition("\n")[0])
    above: Record = {"start": None, "speaker": None}
    after_heading = False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        found = form.fullmatch(line) if form and not after_heading else None
        after_heading = found is not None
        if found:
            above = above | found.groupdict()
        elif line:
            rows.add(above | {"text": line}, number, f"{above['speaker']}{line}")
    return rows
