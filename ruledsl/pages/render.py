"""Puts the contents, the styles and the scripts into one file."""

import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from string import Template

SCRIPTS = ("parts.js", "overview.js", "utterances.js", "rules.js", "dialogues.js", "main.js")


def render_page(contents: Mapping[str, object]) -> bytes:
    """Users' text enters only as JSON, and the page's policy lets nothing else run or load."""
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
    return page.encode(errors="backslashreplace")


def _read(name: str) -> str:
    return (files("ruledsl.pages") / name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
