"""The warnings that need no data."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from ruledsl.analysis.lint.impossible import find_impossible
from ruledsl.analysis.lint.shadowing import find_shadowed
from ruledsl.analysis.prover.logic import ALWAYS
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.references import literals_under, reachable_definitions
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.ir.linker import Linked
from ruledsl.syntax import tree
from ruledsl.syntax.spelling import quote

_has_operator = re.compile(r"\w\|\w|\w\.[*+]|\.[*+]\w").search


@collector_paused()
def find_warnings(linked: Linked) -> list[Diagnostic]:
    """Warnings about the file itself, in order of line. Errors are the compiler's to report."""
    rules = linked.tree.rules
    if not rules:
        return []
    meaning = Meaning(linked)
    impossible = list(find_impossible(meaning))
    found = [warning for _, warning, _ in impossible]
    found += [*_repeated_names(rules), *similar_labels(rules), *_regular_expressions(linked)]
    # What an error has lost may be the very rule that uses a class, or the catch-all.
    if not linked.diagnostics:
        found += _unused_classes(linked)
    if not any(rule.weights for rule in rules):
        found += find_shadowed(meaning, {number for number, _, dead in impossible if dead})
        is_total = ALWAYS in meaning.formulas or is_segmentation(rule.label for rule in rules)
        if not (is_total or linked.diagnostics):
            found.append(_no_catch_all(rules[-1]))
    return sorted(found, key=lambda warning: warning.span)


def is_segmentation(labels: Iterable[str | None]) -> bool:
    return set(labels) <= {BOUNDARY, CONTINUATION}


def _repeated_names(rules: list[tree.Rule]) -> Iterator[Diagnostic]:
    first: dict[str, tree.Rule] = {}
    for rule in rules:
        if rule.name is not None and first.setdefault(rule.name, rule) is not rule:
            yield Diagnostic(
                "repeated-name",
                f"two rules are named `{rule.name}`",
                rule.span,
                "rename one, so that results say which of them fired",
                "warning",
                ((first[rule.name].span, "the first is here"),),
            )


def similar_labels(rules: list[tree.Rule]) -> Iterator[Diagnostic]:
    places: dict[str, Span] = {}
    for rule in rules:
        for label in [weight.label for weight in rule.weights] or [rule.label or ""]:
            places.setdefault(label, rule.span)
    spellings: dict[str, str] = {}
    for label, span in places.items():
        if (first := spellings.setdefault(normalize("NFKC", label).casefold(), label)) != label:
            yield Diagnostic(
                "similar-labels",
                f"the labels {label} and {first} differ only in width or case",
                span,
                f"write {first} if they are one label",
                "warning",
                ((places[first], f"{first} is first used here"),),
            )


def _regular_expressions(linked: Linked) -> Iterator[Diagnostic]:
    for text, literal in literals_under(linked.tree.statements).items():
        if found := _has_operator(text):
            hint = 'patterns may have any gap between them: ("A")("B")'
            if "|" in found[0]:
                hint = 'for any one of several words, write (or "A" "B")'
            message = f"{quote(text)} is no regular expression: it matches just these characters"
            yield Diagnostic("regex-in-literal", message, literal.span, hint, "warning")


def _unused_classes(linked: Linked) -> Iterator[Diagnostic]:
    # A class that overrides a word has become a word.
    own = [s.name for s in linked.tree.statements if isinstance(s, tree.Definition)]
    classes = {
        name.text: definition
        for name in own
        if (definition := linked.definitions.get(name.text)) and definition.kind == "class"
    }
    others = [each for name, each in linked.definitions.items() if name not in classes]
    conditions = [rule.condition for rule in linked.tree.rules]
    roots: list[tree.Node] = [*conditions, *others, *linked.rewrites, *linked.measures.values()]
    used = reachable_definitions(roots, classes)
    unused = [name for name in own if name.text in classes and name.text not in used]
    literals = literals_under(conditions) if unused else {}
    for name in unused:
        message, hint = f"no rule uses the class {name.text}", None
        if literal := literals.get(name.text):
            line = literal.span.line
            hint = f"{quote(name.text)} on line {line} is one word: for the class, drop the quotes"
        yield Diagnostic("unused-class", message, name.span, hint, "warning")


def _no_catch_all(last: tree.Rule) -> Diagnostic:
    message = "the file has no catch-all, so an utterance that no rule matches gets no label"
    hint = "end the file with a rule such as (((文末)) その他)"
    return Diagnostic("no-catch-all", message, last.span, hint, "warning")
