"""Puts the contents, the styles and the scripts into one file."""

from __future__ import annotations

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from ruledsl.core.files import write_atomically
from ruledsl.evaluation.page_contents import gather_contents
from ruledsl.evaluation.request import require_page_path
from ruledsl.induce.task import Progress

if TYPE_CHECKING:
    from ruledsl.evaluation.outcome import Evaluation

SCRIPTS = ("parts.js", "overview.js", "utterances.js", "rules.js", "dialogues.js", "main.js")


def save_page(evaluation: Evaluation, path: Path, progress: Progress) -> None:
    """Users' text enters only as JSON, and the page's policy lets nothing else run or load."""
    require_page_path(path, evaluation.inputs)
    contents = gather_contents(evaluation, progress)
    style, script = _read("page.css"), "\n".join(map(_read, SCRIPTS))
    page = Template(_read("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no "<" in it, nothing in the data can end its element.
        contents=json.dumps(contents, ensure_ascii=False, separators=(",", ":")).replace(
            "<", r"\u003c"
        ),
    )
    write_atomically(path, page.encode(errors="backslashreplace"))


def _read(name: str) -> str:
    return (files("ruledsl.pages") / name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
