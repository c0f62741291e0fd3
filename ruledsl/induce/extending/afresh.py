"""Learning as if anew beside a file that was itself learned.

Such a file's classes only group the words that went together in its old examples. Offered to the
learner as conditions, they cost the new list most of a point of accuracy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ruledsl.induce.annotations.names import Names
from ruledsl.induce.extending.original import Original
from ruledsl.induce.extending.trials import Learner
from ruledsl.induce.finishing.finish import LEARNED_BY
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Definition, Name, RuleFile, Use


def without_learned_classes(learner: Learner, original: Original) -> Learner:
    """It sees only what the file uses. A person's file, or one that defines more, is seen whole."""
    has_only_classes = all(
        isinstance(each, Definition) and each.kind == "class" for each in original.definitions
    )
    is_learned = original.source.text.startswith(f";{LEARNED_BY}")
    if not (original.definitions and has_only_classes and is_learned):
        return learner

    def learn(task: Task) -> RuleFile:
        draft = learner(task.derive(uses=original.uses))
        own = [each.name.text for each in draft.statements if isinstance(each, Definition)]
        names = Names([*original.linked.definitions, *own])
        renaming = {name: names.new(name) for name in own if name in original.linked.definitions}
        kept = tuple(each for each in draft.statements if not isinstance(each, Use))
        return RuleFile(_renamed(kept, renaming))

    return learn


def _renamed(node: Any, renaming: Mapping[str, str]) -> Any:
    if isinstance(node, Name):
        return Name(renaming.get(node.text, node.text))
    if type(node) is tuple:
        return tuple(_renamed(each, renaming) for each in node)
    if is_dataclass(node) and not isinstance(node, type):
        parts = {each.name: _renamed(getattr(node, each.name), renaming) for each in fields(node)}
        return replace(node, **parts)
    return node
