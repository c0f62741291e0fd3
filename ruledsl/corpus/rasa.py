"""Rasa's NLU training data: each example has its intent as label, and its entities as slots."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.corpus.batch import Record
from ruledsl.corpus.lines import UNDECODABLE, damage
from ruledsl.corpus.memory import Rows

# [東京](city), [都内](city:東京), [東京]{"entity": "city"}, or a list of such objects.
_ENTITY = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<name>[^:()]+)(?::(?P<value>[^)]+))?\)|(?P<json>\{[^}]*\}?|\[\s*\{[^\[\]]*\]))"
)


def read_rasa(text: str, file: str) -> Rows:
    items = [(node, _members(node)) for node in _nlu(text, file)]
    synonyms = {
        example.casefold(): item["synonym"].value
        for _, item in items
        if isinstance(item.get("synonym"), yaml.ScalarNode)
        for _, example in _examples(item.get("examples"))
        if example
    }
    rows = Rows(file)
    for node, item in items:
        if not item.keys().isdisjoint(("synonym", "regex", "lookup")):
            continue
        if not isinstance(item.get("intent"), yaml.ScalarNode) or "examples" not in item:
            message = "the item is not an intent with examples, a synonym, a regex or a lookup"
            rows.add_bad({"text": ""}, node.start_mark.line + 1, "bad-example", message)
            continue
        for line, example in _examples(item["examples"]):
            record = {"text": example or "", "label": item["intent"].value, "slots": []}
            try:
                if example is None:
                    raise ValueError('an example must be a line that starts with "- "')
                rows.add(record | _without_marks(example, synonyms), line)
            except ValueError as error:
                rows.add_bad(record, line, "bad-example", str(error))
    return rows


def _nlu(text: str, file: str) -> list[yaml.Node]:
    """Nodes know their lines, and leave an intent named `no` or `007` as it was typed."""
    if UNDECODABLE in text:
        place = Span(file, text.count("\n", 0, text.index(UNDECODABLE)) + 1)
        raise RuledslError([damage(text, place)])
    stream = io.StringIO(text)
    stream.name = file  # which each node then carries
    try:
        nlu = _members(yaml.compose(stream, yaml.BaseLoader)).get("nlu")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        raise fault("bad-yaml", f"not YAML: {error.problem}", Span(file, line)) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise fault("bad-yaml", f"not YAML: {str(error).splitlines()[0]}", Span(file)) from None
    if nlu is None:
        message = "YAML is read only as Rasa's training data, and this has no `nlu:`"
        raise fault("unsupported-format", message, Span(file))
    if nlu.value and not isinstance(nlu, yaml.SequenceNode):
        raise fault("bad-yaml", "`nlu:` is not a list", Span(file, nlu.start_mark.line + 1))
    return list(nlu.value)


def _members(node: yaml.Node | None) -> dict[str, yaml.Node]:
    """A key that is given twice would hide rows, so it is refused, as Rasa does."""
    members: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if (name := str(key.value)) in members:
            place = Span(key.start_mark.name, key.start_mark.line + 1)
            raise fault("bad-yaml", f"`{name}:` is given twice", place)
        members[name] = value
    return members


def _examples(node: yaml.Node | None) -> Iterator[tuple[int, str | None]]:
    """Each example with its line, or None for what is not written as one."""
    if isinstance(node, yaml.ScalarNode):
        first = node.start_mark.line + 1 + (node.style == "|")
        for number, line in enumerate(map(str.strip, node.value.split("\n")), first):
            if line and not line.startswith("#"):
                yield number, line[1:].strip() if line.startswith("-") else None
    elif node is not None:
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            text = _members(item).get("text", item)
            example = text.value.strip() if isinstance(text, yaml.ScalarNode) else None
            yield item.start_mark.line + 1, example


def _without_marks(example: str, synonyms: dict[str, str]) -> Record:
    text, slots, done = "", [], 0
    for mark in _ENTITY.finditer(example):
        text += example[done : mark.start()]
        said, done = mark["text"], mark.end()
        for entity in _entities(mark):
            slot = {"name": entity.pop("entity"), "start": len(text), "end": len(text) + len(said)}
            value = entity.pop("value", None)
            value = synonyms.get(said.casefold()) if value is None else value
            slots.append(slot | {"text": said, "value": value} | entity)
        text += said
    return {"text": text + example[done:], "slots": slots}


def _entities(mark: re.Match[str]) -> list[dict[str, Any]]:
    if mark["name"]:
        return [{"entity": mark["name"], "value": mark["value"]}]
    try:
        found = json.loads(mark["json"])
    except (ValueError, RecursionError):
        found = None
    entities = found if isinstance(found, list) else [found]
    if not all(isinstance(each, dict) and "entity" in each for each in entities):
        raise ValueError(f'the mark on {mark["text"]} is not JSON with an "entity"')
    keys = ("entity", "value", "role", "group")
    return [{key: each[key] for key in keys if key in each} for each in entities]
