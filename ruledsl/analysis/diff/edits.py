"""The rules in which two versions of a file differ, and what was done to each."""

from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from typing import NamedTuple

from ruledsl.analysis.naming import rule_name
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.ir import nodes as ir
from ruledsl.syntax.tree import Name


class Edits(NamedTuple):
    """Descriptions by rule number. The rules left out are in both files, in the same order."""

    old: dict[int, str]
    new: dict[int, str]


def find_edits(old: FormulaBuilder, new: FormulaBuilder) -> Edits:
    ids: dict[Hashable, int] = {}
    before, after = (
        [
            ids.setdefault((formula, rule.label, rule.weights), len(ids))
            for formula, rule in zip(side.formulas, side.rules, strict=True)
        ]
        for side in (old, new)
    )
    gone: list[int] = []
    came: list[int] = []
    in_place: dict[int, int] = {}
    for kind, *edges in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        olds, news = range(*edges[:2]), range(*edges[2:])
        if kind != "equal":
            gone += olds
            came += news
            if len(olds) == len(news):
                in_place.update(zip(news, olds, strict=True))

    edits = Edits({}, {})

    def pair(old_key: Callable[[int], Hashable], new_key: Callable[[int], Hashable]) -> None:
        waiting = {old_key(number): number for number in gone if number not in edits.old}
        waiting.pop(None, None)
        for number in came:
            if number not in edits.new and (was := waiting.pop(new_key(number), None)) is not None:
                edits.old[was] = edits.new[number] = _describe(old, was, new, number)

    pair(before.__getitem__, after.__getitem__)
    pair(lambda number: old.rules[number].name, lambda number: new.rules[number].name)
    pair(old.formulas.__getitem__, new.formulas.__getitem__)
    pair(lambda number: number if old.rules[number].name is None else None, in_place.get)
    for number in gone:
        edits.old.setdefault(number, f"{rule_name(old.rules[number])} was deleted")
    for number in came:
        edits.new.setdefault(number, f"{rule_name(new.rules[number])} was added")
    return edits


def _describe(old: FormulaBuilder, was: int, new: FormulaBuilder, now: int) -> str:
    before, after = old.rules[was], new.rules[now]
    if old.formulas[was] == new.formulas[now]:
        if before.label != after.label:
            return f"{rule_name(after)} was relabelled"
        return (
            f"{rule_name(after)} was {'moved' if before.weights == after.weights else 'reweighted'}"
        )
    if before.condition != after.condition:
        return f"{rule_name(after)} was changed"
    olds, news = _named_parts(old, was), _named_parts(new, now)
    changed = next((name for name in news if news[name] != olds.get(name)), None)
    return f"the meaning of {changed or rule_name(after)} was changed"


def _named_parts(builder: FormulaBuilder, number: int) -> dict[str, object]:
    """What each name in the rule stands for."""
    rule, found = builder.file.rules[number], dict[str, object]()
    for node in ir.walk([rule]):
        if isinstance(node.syntax, Name):
            found.setdefault(node.syntax.text, builder.item(node))
    return found
