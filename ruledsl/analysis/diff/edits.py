"""The statements in which two versions of a file differ, and what was done to each."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.queries import Statement
from ruledsl.ir import nodes as ir
from ruledsl.syntax.tree import Annotation, Name

Keys = dict[int, Hashable]  # by statement number


class Edits(NamedTuple):
    """Descriptions by statement number. Those left out are in both files, in the same order."""

    old: dict[int, str]
    new: dict[int, str]


class _Entry(NamedTuple):
    """What a statement matches and gives, and how it is named."""

    meaning: Hashable
    gives: Hashable
    name: str | None
    number: int


def find_edits(old: AnalysedFile, new: AnalysedFile, slot_keys: Sequence[Keys]) -> Edits:
    edits = Edits({}, {})
    for kind in ("rule", "tag", "topic", "slot"):
        before, after = (
            _entries(f, kind, keys) for f, keys in zip((old, new), slot_keys, strict=True)
        )
        for was, now in _align(before, after):
            if was and now:
                edits.old[was.number] = edits.new[now.number] = _describe(old, was, new, now)
            elif was:
                edits.old[was.number] = f"{old.name_of(was.number)} was deleted"
            elif now:
                edits.new[now.number] = f"{new.name_of(now.number)} was added"
    return edits


def _entries(file: AnalysedFile, kind: str, slot_keys: Keys) -> list[_Entry]:
    return [
        _Entry(
            (file.builder.statement(each), slot_keys.get(number)),
            (each.syntax.label, each.syntax.weights if isinstance(each, ir.Rule) else ()),
            each.syntax.name,
            number,
        )
        for number, each in enumerate(file.statements)
        if kind == (each.kind if isinstance(each, ir.Annotation) else "rule")
    ]


def _align(
    before: list[_Entry], after: list[_Entry]
) -> Iterator[tuple[_Entry | None, _Entry | None]]:
    """The statements outside the common subsequence, each with its counterpart if it has one."""
    ids: dict[Hashable, int] = {}
    olds, news = ([ids.setdefault(each[:2], len(ids)) for each in side] for side in (before, after))
    gone: dict[int, _Entry] = {}
    came: dict[int, _Entry] = {}
    in_place: dict[int, int] = {}
    for kind, a, b, c, d in SequenceMatcher(None, olds, news, autojunk=False).get_opcodes():
        if kind != "equal":
            gone |= {at: before[at] for at in range(a, b)}
            came |= {at: after[at] for at in range(c, d)}
            if b - a == d - c:
                in_place.update(zip(range(c, d), range(a, b), strict=True))
    # Counterparts are equal, or have one name, or one meaning, or are unnamed in one place.
    likenesses: list[tuple[Callable[[int], Hashable], Callable[[int], Hashable]]] = [
        (olds.__getitem__, news.__getitem__),
        (lambda at: before[at].name, lambda at: after[at].name),
        (lambda at: before[at].meaning, lambda at: after[at].meaning),
        (lambda at: at if before[at].name is None else None, in_place.get),
    ]
    for old_key, new_key in likenesses:
        waiting = {old_key(at): at for at in gone}
        waiting.pop(None, None)
        for at in list(came):
            if (was := waiting.pop(new_key(at), None)) is not None:
                yield gone.pop(was), came.pop(at)
    yield from ((each, None) for each in gone.values())
    yield from ((None, each) for each in came.values())


def _describe(old: AnalysedFile, was: _Entry, new: AnalysedFile, now: _Entry) -> str:
    before, after = old.statements[was.number], new.statements[now.number]
    name = new.name_of(now.number)
    if was.meaning == now.meaning:
        if before.syntax.label != after.syntax.label:
            return f"{name} was {'relabelled' if isinstance(after, ir.Rule) else 'renamed'}"
        return f"{name} was {'moved' if was.gives == now.gives else 'reweighted'}"
    if _written(before.condition) != _written(after.condition):
        return f"{name} was changed"
    olds, news = _named_parts(old, before), _named_parts(new, after)
    changed = next((each for each in news if news[each] != olds.get(each)), None)
    return f"the meaning of {changed or name} was changed"


def _written(condition: ir.Condition) -> object:
    written = condition.syntax
    return (written.items, written.clauses) if isinstance(written, Annotation) else written


def _named_parts(file: AnalysedFile, statement: Statement) -> dict[str, list[object]]:
    """What each class and tag that the statement names stands for."""
    found: dict[str, list[object]] = {}
    for node in ir.walk([statement.condition]):
        if isinstance(node, ir.Annotation):
            found.setdefault(node.label, []).append(file.builder.statement(node))
        elif isinstance(node.syntax, Name):
            found.setdefault(node.syntax.text, [file.builder.item(node)])
    return found
