"""Puts the contents, the styles and the scripts into one file."""

import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Literal


def render_page(page: Literal["eval", "report"], contents: Mapping[str, object]) -> bytes:
    """Users' text enters only as JSON, and the page's policy lets nothing else run or load."""
    style = _read("shared", ".css") + _read(page, ".css")
    script = f'"use strict";\n{_read("shared", ".js")}{_read(page, ".js")}start();\n'
    html = Template(_read("shared", ".html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no "<" in it, nothing in the data can end its element.
        contents=json.dumps(contents, ensure_ascii=False, separators=(",", ":")).replace(
            "<", r"\u003c"
        ),
    )
    return html.encode(errors="backslashreplace")


def _read(folder: str, suffix: str) -> str:
    """All such files, by name. A script only defines things, until `start` is called."""
    found = sorted((files("ruledsl.pages") / folder).iterdir(), key=lambda file: file.name)
    return "".join(file.read_text("utf-8") for file in found if file.name.endswith(suffix))


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
