from functools import cache

import pytest

from ruledsl import Rules


@cache
def rules_for(names, definitions):
    slots = "".join(f"(slot {name} {name})" for name in names.split())
    return Rules.from_text(f"(use values) {definitions} {slots}")


@pytest.fixture
def slots():
    """The text and value of each slot, in a file that has a slot for each of these classes."""

    def find(names, text, now=None, definitions=""):
        result = rules_for(names, definitions).classify(text, now=now)
        return [(slot.text, slot.value) for slot in result.slots]

    return find
