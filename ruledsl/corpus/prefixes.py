"""The time and the speaker that may stand before an utterance on its line."""

import re
from collections.abc import Sequence

CLOCK = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?[ T])?\d{1,3}[:：]\d\d(?:[:：]\d\d)?(?:[.,]\d{1,3})?(?:\s?[AP]M)?"
)
_TIMES = rf"(?P<start>{CLOCK})(?:\s*(?:-->|[-–~〜～])\s*(?P<end>{CLOCK}))?"
_BRACKETED_TIMES = rf"[\[(［（【]\s*{_TIMES}\s*[\])］）】]"
_TIME_FIRST = re.compile(rf"\s*{_BRACKETED_TIMES}\s*")
_BARE_TIME_FIRST = re.compile(rf"\s*{_TIMES}\s+")
_TIME_AFTER_NAME = re.compile(
    rf"(?P<name>[^:：、。\[(［（]{{1,24}}?)\s*{_BRACKETED_TIMES}(?=\s*[:：])"
)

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
        return found["start"], found["end"], line[found.end() :]
    if found := _TIME_AFTER_NAME.match(line):
        return found["start"], found["end"], found["name"] + line[found.end() :]
    if found := _BARE_TIME_FIRST.match(line):
        rest = line[found.end() :]
        if COLON.match(rest) or BRACKETS.match(rest):
            return found["start"], found["end"], rest
    return None, None, line


def has_times(lines: Sequence[str]) -> bool:
    return sum(split_times(line)[0] is not None for line in lines) * 2 > len(lines)
