"""A pass over a workbook's XML for what calamine does not tell: its size and its formulas.

Calamine allocates a sheet's whole rectangle as it opens it, so the size must be known before.
"""

import html
import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree

from ruledsl.core.diagnostics import Span, fault

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 30_000_000
MAX_INDEX_BYTES = 1 << 24
BLOCK_BYTES = 1 << 20
OVERLAP_BYTES = 1 << 15  # a cell may straddle two blocks

_CELL = rb' r="([A-Z]{1,7})(\d{1,10})"'
_FILLED = re.compile(_CELL + rb"[^<>/]*>")
_UNCOMPUTED = re.compile(_CELL + rb'(?![^<>]* t="str")[^<>/]*><f>([^<]+)</f>(?!<v>[^<]|<is>)')

Formulas = dict[int, dict[int, str]]  # by row and column, from 0


def scan(data: bytes, file: str) -> dict[str, Formulas]:
    """Each sheet's formulas that were never computed, which would read as empty."""
    too_large = f"the workbook unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB"
    if len(data) > MAX_UNPACKED_BYTES:
        raise fault("too-large", too_large, Span(file), "save it as CSV")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise fault("too-large", too_large, Span(file), "save it as CSV")
        sheets, cells = {}, 0
        for name, part in _sheet_parts(archive).items():
            with archive.open(part) as content:
                extent, sheets[name] = _scan_sheet(content)
            cells += extent
            if cells > MAX_CELLS:
                message = f"the workbook's sheets span over {MAX_CELLS:,} cells"
                hint = "delete stray cells far from the table, or save it as CSV"
                raise fault("too-large", message, Span(file), hint)
        return sheets


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    def index(part: str) -> ElementTree.Element:
        if part not in archive.namelist():
            raise zipfile.BadZipFile("it is another kind of zip file")
        with archive.open(part) as content:
            return ElementTree.fromstring(content.read(MAX_INDEX_BYTES))

    targets = {
        link.attrib["Id"]: str(PurePosixPath("/xl", link.attrib["Target"])).lstrip("/")
        for link in index("xl/_rels/workbook.xml.rels")
    }
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in index("xl/workbook.xml").iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link
    }


def _scan_sheet(sheet: IO[bytes]) -> tuple[int, Formulas]:
    """A sheet takes memory for the whole rectangle out to its furthest cell."""
    height = width = 0
    formulas: Formulas = {}
    rest = b""
    while xml := rest + (block := sheet.read(BLOCK_BYTES)):
        cut = xml.rfind(b"</c>", -OVERLAP_BYTES) if block else -1
        xml, rest = (xml, b"") if cut < 0 else (xml[:cut], xml[cut:])
        if cells := _FILLED.findall(xml):
            columns, rows = zip(*cells, strict=True)
            height = max(height, *map(int, set(rows)))
            width = max(width, *map(_column_number, set(columns)))
        for letters, row, formula in _UNCOMPUTED.findall(xml) if b"</f>" in xml else ():
            text = "=" + html.unescape(formula.decode(errors="replace"))
            formulas.setdefault(int(row) - 1, {})[_column_number(letters) - 1] = text
    return height * width, formulas


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("@")
    return number
