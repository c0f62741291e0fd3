"""The names of a learned file's rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ruledsl.core.text import fold
from ruledsl.syntax.tree import Rule

MAX_NAME = 40  # characters taken from a label or a word; more make the rules' first lines long


def as_name(text: str) -> str:
    """The text in characters that a name may have."""
    return re.sub(r"\W+", "-", text[:MAX_NAME]).strip("-") or "rule"


def named(rules: Sequence[Rule]) -> list[Rule]:
    """A method's own names are kept. Other rules are numbered under the label that they give."""
    taken: set[str] = set()
    numbers = Counter[str]()
    found = []
    for rule in rules:
        stem = rule.name or as_name(favoured_label(rule))
        name = rule.name
        while name is None or fold(name) in taken:
            numbers[stem] += 1
            name = f"{stem}-{numbers[stem] + bool(rule.name)}"
        taken.add(fold(name))
        found.append(replace(rule, name=name))
    return found


def favoured_label(rule: Rule) -> str:
    """The label that it gives, or weighs most."""
    if rule.label is not None:
        return rule.label
    return max(rule.weights, key=lambda weight: weight.value).label
