"""The time and the speaker that may stand before an utterance on its line."""

import re
from collections.abc import Sequence

CLOCK = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,? |T))?"
    r"\d{1,3}[:：]\d\d(?:[:：]\d\d)?(?:[.,]\d{1,3})?(?:\s?[AP]M)?"
)
_TIMES = rf"(?P<start>{CLOCK})(?:\s*(?:-->|[-–~〜～])\s*(?P<end>{CLOCK}))?"
_BRACKETED_TIMES = rf"[\[(［（【]\s*{_TIMES}\s*[\])］）】]"
_TIME_FIRST = re.compile(rf"\s*{_BRACKETED_TIMES}\s*")
_BARE_TIME_FIRST = re.compile(rf"\s*{_TIMES}\s+")
_TIME_AFTER_NAME = re.compile(
    rf"(?P<name>[^:：、。\[(［（]{{1,24}}?)\s*{_BRACKETED_TIMES}(?=\s*[:：])"
)
# Zoom's chat says who wrote to whom, and WhatsApp puts a dash before the name.
SENDER = r"From\s+(?P<speaker>[^:\t]{1,60}?)(?:\s+[Tt]o\s+[^:\t]{1,80}?)?\s*:"
_SENDER = re.compile(SENDER)
_DASH = re.compile(r"[-–—|]\s+")

# Each way to write a speaker has the name as its one group.
COLON = re.compile(
    r"""\s* ( [^:：、。,!?！？「」『』"{}/]{1,24} )   # a short name, not a clause
    (?: (?<!\d)[:：] | [:：](?!\d\d) )               # not a time of day
    (?! // | \\ ) \s*                                # nor a URL or a drive
    """,
    re.VERBOSE,
)
BRACKETS = re.compile(r"\s*[【\[［](?!\d+[】\]］])([^【】\[\]［］。]{1,24})[】\]］]\s*[:：]?\s*")
# A meeting tool writes the account's name, such as "Sato, Yui (Sales / Osaka)".
ACCOUNT = re.compile(r"\s*([^:。!?！？]{1,80}): \s*")

Style = re.Pattern[str]


def split_speaker(line: str, style: Style = COLON) -> tuple[str | None, str]:
    match = style.match(line)
    if match and (speaker := match[1].strip()):
        return speaker, line[match.end() :]
    return None, line


def speaker_style(
    lines: Sequence[str], expected: bool, styles: Sequence[Style] = (BRACKETS, COLON)
) -> Style | None:
    """Unless they are expected, speakers must take turns: `注意: …` alone is an utterance."""
    found = {
        style: [name for line in lines if (name := split_speaker(line, style)[0])]
        for style in styles
    }
    style = max(styles, key=lambda style: len(found[style]))
    count, different = len(found[style]), len(set(found[style]))
    if expected:
        return style if count * 2 > len(lines) or count * 2 == len(lines) > 2 else None
    most = max(count - 1, 2) if style is BRACKETS else count / 2  # prose has more colons
    return style if count >= 0.9 * len(lines) and 2 <= different <= most else None


def split_times(line: str) -> tuple[str | None, str | None, str]:
    """The start, the end and the rest. A time without brackets counts only before a speaker."""
    if found := _TIME_FIRST.match(line):
        rest = line[found.end() :]
        return found["start"], found["end"], _from_speaker(rest) or rest
    if found := _TIME_AFTER_NAME.match(line):
        return found["start"], found["end"], found["name"] + line[found.end() :]
    if (found := _BARE_TIME_FIRST.match(line)) and (said := _from_speaker(line[found.end() :])):
        return found["start"], found["end"], said
    return None, None, line


def _from_speaker(rest: str) -> str | None:
    """What follows a time, from the speaker's name on. None if it has no speaker."""
    if sender := _SENDER.match(rest):
        return f"{sender['speaker']}:{rest[sender.end() :]}"
    if dash := _DASH.match(rest):
        rest = rest[dash.end() :]
    return rest if COLON.match(rest) or BRACKETS.match(rest) else None


def has_times(lines: Sequence[str]) -> bool:
    return sum(split_times(line)[0] is not None for line in lines) * 2 > len(lines)
