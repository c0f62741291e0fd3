"""The rules in which two versions of a file differ, and what was done to each."""

from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from ruledsl.analysis.naming import rule_name
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.references import reachable_definitions
from ruledsl.ir.resolver import yields_to_users
from ruledsl.syntax.tree import Name, Node
from ruledsl.syntax.walk import walk


class Edits(NamedTuple):
    """Descriptions by rule number. The rules left out are in both files, in the same order."""

    old: dict[int, str]
    new: dict[int, str]


def find_edits(old: Meaning, new: Meaning) -> Edits:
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


def _describe(old: Meaning, was: int, new: Meaning, now: int) -> str:
    before, after = old.rules[was], new.rules[now]
    if old.formulas[was] == new.formulas[now]:
        if before.label != after.label:
            return f"{rule_name(after)} was relabelled"
        return (
            f"{rule_name(after)} was {'moved' if before.weights == after.weights else 'reweighted'}"
        )
    if before.condition != after.condition:
        return f"{rule_name(after)} was changed"
    names = (node.text for node in walk(after.condition) if isinstance(node, Name))
    changed = next((name for name in names if old.slot(Name(name)) != new.slot(Name(name))), None)
    return f"the meaning of {changed or rule_name(after)} was changed"


def read_text_alike(old: Meaning, new: Meaning) -> bool:
    """Whether every text certainly gives both files the same positions."""
    return old.of_features == new.of_features and (
        not old.of_features or _feature_set(old) == _feature_set(new)
    )


def _feature_set(meaning: Meaning) -> object:
    """All that deriving features depends on, with what decides its ties."""
    linked = meaning.linked
    features = [linked.definitions[name] for name in sorted(meaning.features)]
    rewrites = sorted(linked.rewrites, key=partial(yields_to_users, linked))
    ranked: list[Node] = [*features, *linked.overridden.values(), *rewrites]
    shipped = [linked.is_shipped(node) for node in ranked]
    return (
        ranked,
        reachable_definitions(ranked, linked.definitions),
        set(linked.inflected),
        shipped if len(set(shipped)) > 1 else None,
    )
