"""The warnings that need no data."""

from collections.abc import Iterator
from unicodedata import normalize

from ruledsl.analysis.lint.impossible import find_impossible
from ruledsl.analysis.lint.literal_mistakes import literal_mistakes
from ruledsl.analysis.lint.shadowing import find_shadowed
from ruledsl.analysis.naming import warning
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import ALWAYS
from ruledsl.analysis.queries import is_segmentation, own_literals
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.ir.linker import Linked
from ruledsl.ir.nodes import walk
from ruledsl.ir.resolver import ResolvedFile, labels_of, resolve
from ruledsl.syntax import tree
from ruledsl.syntax.spelling import quote


@collector_paused()
def find_warnings(file: ResolvedFile | Linked) -> list[Diagnostic]:
    """Warnings about the file itself, in order of line. A file with errors gets none."""
    if isinstance(file, Linked):
        file = resolve(file.source, file.tree)
    if file.errors or not file.rules:
        return []
    builder = FormulaBuilder(file)
    rules, impossible = builder.rules, list(find_impossible(builder))
    found = [each for _, each, _ in impossible]
    found += [*_repeated_names(rules), *similar_labels(rules)]
    found += [*literal_mistakes(file), *_unused_classes(file)]
    if not rules[0].weights:
        found += find_shadowed(builder, {number for number, _, dead in impossible if dead})
        if not (ALWAYS in builder.formulas or is_segmentation(rule.label for rule in rules)):
            message = (
                "the file has no catch-all, so an utterance that no rule matches gets no label"
            )
            hint = "end the file with a rule such as (((文末)) その他)"
            found.append(warning("no-catch-all", message, rules[-1].span, hint))
    return sorted(found, key=lambda each: each.span)


def _repeated_names(rules: list[tree.Rule]) -> Iterator[Diagnostic]:
    first: dict[str, tree.Rule] = {}
    for rule in rules:
        if rule.name is not None and first.setdefault(rule.name, rule) is not rule:
            message = f"two rules are named `{rule.name}`"
            hint = "rename one, so that results say which of them fired"
            place = first[rule.name].span, "the first is here"
            yield warning("repeated-name", message, rule.span, hint, place)


def similar_labels(rules: list[tree.Rule]) -> Iterator[Diagnostic]:
    places: dict[str, Span] = {}
    for rule in rules:
        for label in labels_of(rule):
            places.setdefault(label, rule.span)
    spellings: dict[str, str] = {}
    for label, span in places.items():
        if (first := spellings.setdefault(normalize("NFKC", label).casefold(), label)) != label:
            message = f"the labels {label} and {first} differ only in width or case"
            place = places[first], f"{first} is first used here"
            yield warning(
                "similar-labels", message, span, f"write {first} if they are one label", place
            )


def _unused_classes(file: ResolvedFile) -> Iterator[Diagnostic]:
    """What a word, or a used file's class, refers to counts as used."""
    name = file.linked.source.name
    others = [c for c in file.unused if c.syntax.kind != "class" or c.syntax.span.file != name]
    spared = set(walk(others, into_shipped=False))
    unused = [each for each in file.unused if each not in spared]
    literals = own_literals(rule.condition for rule in file.rules) if unused else {}
    for each in unused:
        message, hint = f"no rule uses the class {each.name}", None
        if literal := literals.get(each.name):
            line = literal.syntax.span.line
            hint = f"{quote(each.name)} on line {line} is one word: for the class, drop the quotes"
        yield warning("unused-class", message, each.syntax.name.span, hint)
