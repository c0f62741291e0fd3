"""Small questions about a resolved file that several analyses ask."""

from collections.abc import Iterable

from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import ResolvedFile

Statement = ir.Rule | ir.Annotation


def is_segmentation(labels: Iterable[str | None]) -> bool:
    return set(labels) <= {BOUNDARY, CONTINUATION}


def statements_of(file: ResolvedFile) -> list[Statement]:
    """Its own and the included ones, numbered as the matcher numbers them."""
    return [*file.rules, *file.annotations]


def by_label(annotations: Iterable[ir.Annotation], kind: str) -> dict[str, list[ir.Annotation]]:
    """The statements of each tag, topic or slot, in the file's order."""
    groups: dict[str, list[ir.Annotation]] = {}
    for each in annotations:
        if each.kind == kind:
            groups.setdefault(each.label, []).append(each)
    return groups


def is_own(file: ResolvedFile, span: Span) -> bool:
    """False in a shipped file that this one includes, which its user cannot edit."""
    source = file.linked.files.get(span.file)
    return source is None or source is file.linked.source or not source.shipped


def own_literals(roots: Iterable[ir.Node]) -> dict[str, ir.Literal]:
    """The first occurrence of each literal that the roots reach outside shipped classes."""
    found: dict[str, ir.Literal] = {}
    for node in ir.walk(roots, into_shipped=False):
        if isinstance(node, ir.Literal):
            found.setdefault(node.text, node)
    return found


def own_statements(file: ResolvedFile) -> list[ir.Node]:
    """Roots from which `walk` reaches all that the user wrote."""
    rewrites = [each for each in file.rewrites if not file.linked.is_shipped(each.syntax)]
    return [*file.rules, *file.annotations, *file.features.values(), *rewrites, *file.unused]


def with_features(file: ResolvedFile, node: ir.Node) -> list[ir.Node]:
    """The node, and the definitions of the derived features that it names."""
    named = ir.walk([node]) if file.over_features else ()
    features = (file.features.get(each.name) for each in named if isinstance(each, ir.Feature))
    return [node, *filter(None, features)]
