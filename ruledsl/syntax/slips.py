"""Hints for the usual slips with particular keywords."""

from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.spelling import ANNOTATION_KEYWORDS, OVERRIDABLE
from ruledsl.syntax.usage import USAGE

_ONE_ITEM = "it takes one item: for a sequence write ({0} (A B)), and for a choice ({0} (or A B))"
_HINTS = {
    "optional": _ONE_ITEM.format("optional"),
    "many": _ONE_ITEM.format("many"),
    "regex": 'it takes one expression, in double quotes: (regex "[0-9]+|[a-z]+")',
    "contains": 'it takes one text, in quotes; for several: (or (contains "A") (contains "B"))',
    "as": 'the value comes first, and then the items that give it: (as card "クレカ")',
    "tagged": "it takes only the names of tags, and holds if the utterance has any of them",
}


def parts_hint(keyword: str) -> str | None:
    """For a fault directly inside `(keyword …)`, where moving brackets would be a guess."""
    return _HINTS.get(keyword)


def place_hint(keyword: str) -> str | None:
    """For a keyword that stands where it cannot."""
    if keyword in ANNOTATION_KEYWORDS:
        ask = "; to ask whether the utterance has a tag, write (tagged TAG…)" * (keyword == "tag")
        return f"a {keyword} is a statement of its own{ask}"
    if keyword in grammar().statement_keywords:
        return "move it out of the rule"
    if keyword not in OVERRIDABLE:
        return None
    if keyword in grammar().clause_keywords:
        return f"{USAGE[keyword].form} is a clause: it follows a rule's label, or a tag's items"
    return f"{USAGE[keyword].form} is an item: it stands in a pattern, or ahead of the clauses"


def inline_test_hint(statement: str) -> str:
    """For a test with the wrong parts, inside a tag, topic or slot."""
    if statement == "slot":
        return 'a slot\'s test is (test INPUT "TEXT" VALUE), where TEXT is what the slot finds'
    return f"inside a {statement}, a test has one text and no name"
