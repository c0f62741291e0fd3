"""Which format an input is in, and refusing by name those that are not read."""

import re
from pathlib import Path

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.corpus.columns import NAMES
from ruledsl.corpus.delimited import SEPARATORS, table_format
from ruledsl.corpus.headed import is_headed
from ruledsl.corpus.json_document import is_document
from ruledsl.corpus.jsonl import is_jsonl
from ruledsl.corpus.line_export import is_line_export
from ruledsl.corpus.lines import Lines
from ruledsl.corpus.options import FORMATS, SUFFIXES, ReadOptions
from ruledsl.corpus.prefixes import has_times, speaker_style
from ruledsl.corpus.transcripts import transcript_format

STANDARD_INPUT = "<stdin>"
# A zip file, and the container of .xls files and of workbooks with a password.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1\x15"

# Most of these are text underneath, so that only the name or the first line gives them away.
_UNREAD_SUFFIX = re.compile(
    "docx?|pptx?|od[ts]|pdf|rtf|html?|mht|xml|ttml|eaf|textgrid|ass|ssa|sbv|lrc|eml|mbox"
    "|ipynb|toml|sql|zip|rules"
)
_UNREAD_STARTS = {
    "pdf": r"%PDF-\d",
    "rtf": r"\{\\rtf\d",
    "html": r"(?is)(<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(!doctype html|html|head|body|table)[\s>]",
    "xml": r"(?s)<\?xml\s|<([A-Za-z][\w:.-]*)(\s[^<>]*)?>\s*<[A-Za-z].*</[A-Za-z]",
    "ass": r"\[Script Info\]",
    "textgrid": r'File type = "ooTextFile',
}
_CONTROL_BYTE = re.compile(rb"[\0-\x08]")
_SRT_START = re.compile(r"(\d+\s*\n)?\d+:\d\d:\d\d[,.]\d+ *--> *\d[\d:,.]*( [XY\d: ]*)?\n")
_RASA_KEY = re.compile(r"^nlu:(?:\s++|#.*+)++- ", re.MULTILINE)


def named_format(name: str, options: ReadOptions) -> str | None:
    """What the option says, or else the suffix."""
    if options.format is not None and options.format not in FORMATS:
        raise fault("unknown-format", f'no format "{options.format}" among: {", ".join(FORMATS)}')
    return options.format or SUFFIXES.get(Path(name).suffix.lower())


def binary_format(start: bytes, name: str, options: ReadOptions) -> str | None:
    """From an input's first bytes: `xlsx`, `parquet`, or None for text."""
    if start.startswith(PARQUET_START) or named_format(name, options) == "parquet":
        return "parquet"
    suffix = Path(name).suffix.lower().removeprefix(".")
    if options.format is None and _UNREAD_SUFFIX.fullmatch(suffix):
        raise _unsupported(suffix, name)
    is_workbook = start.startswith(WORKBOOK_STARTS) or options.format == "xlsx"
    if options.format is None and start.startswith(b"%PDF-"):
        raise _unsupported("pdf", name)
    # Without a control byte, a signature such as BM or ID3 is only how a sentence starts.
    if options.encoding is None and _CONTROL_BYTE.search(start):
        import filetype

        kind = filetype.guess(start)
        if kind and not (is_workbook and kind.extension in ("xlsx", "zip")):
            raise _unsupported(kind.extension, name, kind.mime)
    return "xlsx" if is_workbook else None


def text_format(lines: Lines, options: ReadOptions) -> str:
    if options.format is not None:
        return options.format
    head, named = lines.first_lines(), named_format(lines.name, options)
    if not head:
        return "text"
    opening = lines.opening
    for kind, start in _UNREAD_STARTS.items():
        if opening[0] in "%{<[F" and re.match(start, opening):
            raise _unsupported(kind, lines.name)
    if named in (None, "json", "jsonl"):
        if is_document(lines, options, named == "json"):
            return "json"
        if named or is_jsonl(head):
            return "jsonl"
    if named not in ("csv", "tsv", "rasa") and (found := _marked_format(lines, head)):
        return found
    if named not in (None, "xlsx"):
        return named
    return (
        table_format(lines.head, options)
        or transcript_format(head)
        or _plain_format(lines.name, head, options)
    )


def _marked_format(lines: Lines, head: list[str]) -> str | None:
    if re.match(r"WEBVTT(\s|$)", head[0].lstrip()):
        return "vtt"
    if _SRT_START.match(lines.head.lstrip()):
        return "srt"
    if is_line_export(head):
        return "line"
    return "rasa" if "nlu:" in lines.head and _RASA_KEY.search(lines.head) else None


def _plain_format(name: str, head: list[str], options: ReadOptions) -> str:
    if is_headed(head, options.expect_speakers):
        return "headed"
    if has_times(head):
        return "timed"
    # A header that lacks the text is a table with a fault, not an utterance.
    cells = [cell.strip('"') for cell in re.split(f"[{SEPARATORS}]", head[0])]
    is_header = len(cells) > 1 and not NAMES.keys().isdisjoint(cells) and "text" not in cells
    lone_header = name == STANDARD_INPUT and cells == ["text"]
    if is_header or lone_header or any(map(options.column, NAMES)):
        return "csv"
    if speaker_style(head, options.expect_speakers):
        return "dialogue"
    return "tsv" if _has_tab_columns(head) else "text"


def _has_tab_columns(head: list[str]) -> bool:
    """Excel saves a sheet as .txt with tabs. A line break in a cell makes a few lines differ."""
    tabs = head[0].strip().count("\t")
    alike = sum(line.count("\t") == tabs and "\t" in line.strip() for line in head)
    return alike >= max(2, 0.75 * len(head))


def _unsupported(kind: str, name: str, mime: str = "") -> RuledslError:
    if mime.startswith(("audio/", "video/")):
        hint = "transcribe it first, to WebVTT, SRT or Whisper's JSON"
    elif kind in ("zip", "gz", "bz2", "xz", "zst", "7z", "rar", "tar"):
        hint = "unpack it first"
    else:
        hint = "save it as plain text, CSV or .xlsx"
    return fault("unsupported-format", f"{kind} files are not read", Span(name), hint)
