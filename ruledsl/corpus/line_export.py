"""A chat history as the LINE app saves it. LINE publishes no specification of it."""

import re
from collections import defaultdict
from itertools import chain

from ruledsl.core.diagnostics import Span
from ruledsl.corpus.memory import Rows
from ruledsl.corpus.notices import warn

_TITLE = re.compile(r"\[LINE\] ?.*(トーク|[Cc]hat)")
_SAVED = re.compile(r"保存日時|Saved on")
_WEEKDAY = r"(?:[日月火水木金土](?:曜日)?|(?:Sun|Mon|Tue|Wed|Thu|Fri|Sat)[a-z]*)"
_DAY = re.compile(
    rf"(?P<date>[A-Z]?\d{{1,4}}[/.]\d\d?[/.]\d\d?) ?[(（]?{_WEEKDAY}[)）]?"
    rf"|{_WEEKDAY}, (?P<western>\d\d?/\d\d?/\d{{4}})"
)
_TIME = r"((?:午[前後] ?)?\d\d?:\d\d(?: ?[AP]M)?)"
_ON_PHONE = re.compile(rf"{_TIME}\t(.*)")
_QUOTED_MESSAGE = re.compile(rf'^{_TIME}\t[^\t\n]*\t"(?:[^"]++|"")*+" *$', re.MULTILINE)
_ON_DESKTOP = re.compile(rf"{_TIME} (.*)")


def is_line_export(head: list[str]) -> bool:
    """The desktop app writes no title."""
    if len(head) < 2:
        return False
    if _TITLE.match(head[0]):
        return any(_SAVED.match(line) or _DAY.fullmatch(line.strip()) for line in head[1:3])
    is_message = _ON_PHONE.match(head[1]) or _ON_DESKTOP.match(head[1])
    return bool(_DAY.fullmatch(head[0].strip()) and is_message)


def read_line_export(text: str, file: str) -> Rows:
    lines = text.split("\n")
    pattern = _ON_PHONE if any(map(_ON_PHONE.match, lines)) else _ON_DESKTOP
    messages: list[tuple[int, str | None, str, list[str]]] = []
    rows, date = Rows(file), None
    quoted = _quoted_lines(text, lines, file)
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if number in quoted:
            messages[-1][3].append(line)
        elif found := pattern.match(line):
            messages.append((number, date, found[1], [found[2]]))
        elif (day := _DAY.fullmatch(line.strip())) and pattern.match(following):
            date = day["western"] or _iso_date(day["date"])
        elif messages:
            messages[-1][3].append(line)
        elif line.strip() and not (_TITLE.match(line) or _SAVED.match(line) or day):
            message = "the line is not a date, nor a message after its time"
            rows.add_bad({"text": line}, number, "bad-transcript", message)
    bodies = ["\n".join(parts).rstrip() for *_, parts in messages]
    said = map(_split_at_tab, bodies) if pattern is _ON_PHONE else _split_at_names(bodies)
    for (number, date, time, _), (speaker, words) in zip(messages, said, strict=True):
        record = {"date": date, "time": time, "speaker": speaker, "text": words}
        rows.add(record, number, f"{speaker}{words}")
    return rows


def _quoted_lines(text: str, lines: list[str], file: str) -> set[int]:
    """The numbers of the lines that go on with a message in quotes, whatever they look like."""
    spans, number, position = [], 1, 0
    for found in _QUOTED_MESSAGE.finditer(text):
        number += text.count("\n", position, found.start())
        position = found.start()
        spans.append(range(number + 1, number + 1 + found[0].count("\n")))
    quoted = set(chain(*spans))
    senders = [found and found[2].partition("\t")[0] for found in map(_ON_PHONE.match, lines)]
    known = {sender for number, sender in enumerate(senders, 1) if number not in quoted}
    for span in filter(None, spans):
        inside = [lines[number - 1].strip() for number in span]
        # One message may start with a quote by chance, and a later one end with another.
        if all(not line or _ON_PHONE.match(line) or _DAY.fullmatch(line) for line in inside):
            if senders[span[-1] - 1] in known:
                quoted.difference_update(span)
            else:
                message = f"lines {span[0] - 1} to {span[-1]} are in quotes, so are one message"
                warn("joined-lines", message, Span(file, span[0] - 1))
    return quoted


def _iso_date(date: str) -> str:
    year, month, day = re.split("[/.]", date)
    return f"{year}-{month:0>2}-{day:0>2}" if len(year) == 4 and year.isdecimal() else date


def _split_at_tab(body: str) -> tuple[str | None, str]:
    """A notice, such as that someone has joined, has no speaker."""
    speaker, tab, text = body.partition("\t")
    if not tab or "\n" in speaker:
        return None, body
    if "\n" in text and text[0] == text[-1] == '"':
        text = text[1:-1].replace('""', '"')
    return speaker or None, text


def _split_at_names(bodies: list[str]) -> list[tuple[str | None, str]]:
    """Only a space ends the name, which has a second word if all its messages start with one."""
    seconds = defaultdict(list)
    for first, *rest in (body.split(" ", 2) for body in bodies):
        seconds[first].append(rest[0] if len(rest) == 2 else None)
    long = {
        first
        for first, words in seconds.items()
        if len(words) > 1 and len(set(words)) == 1 and words[0]
    }
    split = (body.split(" ", 2 if body.partition(" ")[0] in long else 1) for body in bodies)
    return [(" ".join(name) or None, text) for *name, text in split]
