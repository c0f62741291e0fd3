"""The warnings that need no data."""

from collections.abc import Iterable, Iterator
from unicodedata import normalize

from ruledsl.analysis.lint.hidden_annotations import hidden_slots, hidden_topics
from ruledsl.analysis.lint.impossible import find_impossible
from ruledsl.analysis.lint.literal_mistakes import literal_mistakes
from ruledsl.analysis.lint.shadowing import find_shadowed
from ruledsl.analysis.naming import warning
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import ALWAYS
from ruledsl.analysis.queries import is_own, is_segmentation, own_literals, statements_of
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.ir.nodes import walk
from ruledsl.ir.resolver import ResolvedFile, labels_of
from ruledsl.syntax import tree
from ruledsl.syntax.spelling import quote


@collector_paused()
def find_warnings(file: ResolvedFile) -> list[Diagnostic]:
    """Warnings about the file itself, in order of line. A file with errors gets none."""
    statements = [each.syntax for each in statements_of(file)]
    if file.errors or not statements:
        return []
    builder = FormulaBuilder(file)
    impossible = list(find_impossible(builder))
    dead = {statement for statement, _, always in impossible if always}
    live = [each for each in file.annotations if each not in dead]
    found = [each for _, each, _ in impossible]
    found += [*_repeated_names(statements), *similar_labels(statements)]
    found += [*literal_mistakes(file), *_unused_classes(file)]
    found += [*hidden_topics(builder, live), *hidden_slots(builder, live)]
    if (rules := builder.rules) and not rules[0].weights:
        found += find_shadowed(builder, dead)
        if not (ALWAYS in builder.formulas or is_segmentation(rule.label for rule in rules)):
            message = (
                "the file has no catch-all, so an utterance that no rule matches gets no label"
            )
            hint = "end the file with a rule such as (((文末)) その他)"
            found.append(warning("no-catch-all", message, rules[-1].span, hint))
    return sorted((each for each in found if is_own(file, each.span)), key=lambda each: each.span)


def _repeated_names(statements: Iterable[tree.Rule | tree.Annotation]) -> Iterator[Diagnostic]:
    first: dict[str, tree.Node] = {}
    for each in statements:
        if each.name is not None and first.setdefault(each.name, each) is not each:
            what = "rules" if isinstance(each, tree.Rule) else "statements"
            message = f"two {what} are named `{each.name}`"
            hint = "rename one, so that results say which of them fired"
            place = first[each.name].span, "the first is here"
            yield warning("repeated-name", message, each.span, hint, place)


def similar_labels(statements: Iterable[tree.Rule | tree.Annotation]) -> Iterator[Diagnostic]:
    places: dict[tuple[str, str], Span] = {}
    for each in statements:
        kind, labels = (
            ("label", labels_of(each)) if isinstance(each, tree.Rule) else (each.kind, [each.label])
        )
        for label in labels:
            places.setdefault((kind, label), each.span)
    spellings: dict[tuple[str, str], str] = {}
    for (kind, label), span in places.items():
        first = spellings.setdefault((kind, normalize("NFKC", label).casefold()), label)
        if first != label:
            message = f"the {kind}s {label} and {first} differ only in width or case"
            place = places[kind, first], f"{first} is first used here"
            yield warning(
                "similar-labels", message, span, f"write {first} if they are one {kind}", place
            )


def _unused_classes(file: ResolvedFile) -> Iterator[Diagnostic]:
    """What a word, or a used file's class, refers to counts as used."""
    name = file.linked.source.name
    others = [c for c in file.unused if c.syntax.kind != "class" or c.syntax.span.file != name]
    spared = set(walk(others, into_shipped=False))
    unused = [each for each in file.unused if each not in spared]
    literals = own_literals(statements_of(file)) if unused else {}
    for each in unused:
        message, hint = f"no rule uses the class {each.name}", None
        if literal := literals.get(each.name):
            line = literal.syntax.span.line
            hint = f"{quote(each.name)} on line {line} is one word: for the class, drop the quotes"
        yield warning("unused-class", message, each.syntax.name.span, hint)
