"""Whether two files derive the same positions from text, and what to try where they may not."""

from collections.abc import Iterator

from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import choices
from ruledsl.analysis.prover.witnesses import WitnessWriter
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import ResolvedFile


def read_text_alike(old: ResolvedFile, new: ResolvedFile) -> bool:
    """Whether every text certainly gives both files the same positions."""
    return old.over_features == new.over_features and _feature_set(old) == _feature_set(new)


def _definitions(file: ResolvedFile) -> list[ir.Class | ir.Rewrite]:
    features = [file.features[name] for name in sorted(file.features)]
    rewrites = sorted(file.rewrites, key=lambda rewrite: rewrite.yields_to_users)
    return [n for n in ir.walk([*features, *rewrites]) if isinstance(n, ir.Class | ir.Rewrite)]


def _feature_set(file: ResolvedFile) -> object:
    """All that deriving features depends on. Being shipped decides ties."""
    written = [node.syntax for node in _definitions(file)]
    shipped = list(map(file.linked.is_shipped, written))
    inflected = {name for name, feature in file.features.items() if feature.inflected}
    return written, inflected, shipped if len(set(shipped)) > 1 else None


def changed_entries(old: FormulaBuilder, new: FormulaBuilder) -> Iterator[tuple[str, str]]:
    """Each definition with an entry that only one file has, and a text for that entry."""
    for mine, theirs in ((old, new), (new, old)):
        classes, others = (
            {n.name: side.item(n) for n in _definitions(side.file)[::-1] if isinstance(n, ir.Class)}
            for side in (mine, theirs)
        )
        writer = WitnessWriter(mine)
        for name, entries in reversed(classes.items()):
            for entry in choices(entries.difference(others.get(name, ()))):
                yield name, writer.texts(frozenset({entry}))[0]
