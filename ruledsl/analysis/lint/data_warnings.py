"""The warnings that a data set gives rise to."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.coverage import Coverage
from ruledsl.analysis.lint.inside_words import inside_words
from ruledsl.analysis.lint.literal_mistakes import lists_not_in_data
from ruledsl.analysis.lint.speakers import unknown_speakers
from ruledsl.analysis.naming import listed, quoted, rule_name, warning
from ruledsl.analysis.prover.logic import ALWAYS
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, Span, counted
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.ir import nodes as ir

EXAMPLES = 3  # rows quoted in a warning


def find_data_warnings(
    file: AnalysedFile, dataset: Dataset, dead: Container[Span]
) -> list[Diagnostic]:
    """`dead` has the places of rules already known never to fire."""
    tokens = encode(dataset.turns)
    coverage = Coverage.measure(file.program, dataset, tokens=tokens)
    found = list(_never_fired(file, coverage, dead))
    found += _never_annotated(file, dataset, tokens, dead)
    if file.program.speakers:
        clauses = (n.syntax for n in ir.walk(file.statements) if isinstance(n, ir.Speaker))
        found += unknown_speakers(((name, c.span) for c in clauses for name in c.names), dataset)
    if not file.program.weighted:
        found += [
            *_mostly_wrong(file, dataset, coverage),
            *_taken_examples(file, dataset, coverage),
        ]
    found += lists_not_in_data(file.resolved, dataset, tokens)
    return [*found, *inside_words(file.resolved, dataset, tokens, coverage)]


def _never_fired(
    file: AnalysedFile, coverage: Coverage, dead: Container[Span]
) -> Iterator[Diagnostic]:
    winners = defaultdict[int, Counter[int]](Counter)  # of the rows that each idle rule matches
    for row, number in zip(
        coverage.hits.owners().tolist(), coverage.hits.values.tolist(), strict=True
    ):
        if not coverage.rules[number].fired:
            winners[number][coverage.winners[row]] += 1
    for number, rule in enumerate(file.rules):
        if (
            coverage.rules[number].fired
            or rule.span in dead
            or file.builder.formulas[number] == ALWAYS
        ):
            continue
        reason = "it matches no utterance"
        if rows := winners[number]:
            shares = [f"{file.name_of(n)} ({count:,})" for n, count in rows.most_common()]
            reason = f"it matches {counted(rows.total(), 'utterance')}, taken by {listed(shares)}"
        yield warning(
            "never-fires", f"{rule_name(rule)} never fires on the data: {reason}", rule.span
        )


def _never_annotated(
    file: AnalysedFile, dataset: Dataset, tokens: TokenBatch, dead: Container[Span]
) -> Iterator[Diagnostic]:
    """Tags and topics that hold of no row, and slots that find nothing."""
    annotations = file.resolved.annotations
    results = file.program.results(dataset.turns, dataset.starts, tokens) if annotations else []
    holding = Counter(number for result in results for number in result.annotations)
    filled = {number for result in results for number in result.slot_statements}
    for number, each in enumerate(annotations, len(file.rules)):
        if number in (filled if each.kind == "slot" else holding) or each.syntax.span in dead:
            continue
        reason = "it matches no utterance"
        if count := holding[number]:
            reason = f"it matches {counted(count, 'utterance')}, but other slots overlap it and win"
        message = f"{rule_name(each.syntax)} never fires on the data: {reason}"
        yield warning("never-fires", message, each.syntax.span)


def _mostly_wrong(file: AnalysedFile, dataset: Dataset, coverage: Coverage) -> Iterator[Diagnostic]:
    for rule, rows in zip(file.rules, coverage.rules, strict=True):
        if len(rows.wrong) > len(rows.right):
            total = counted(len(rows.wrong) + len(rows.right), "labelled utterance")
            message = f"{rule_name(rule)} is wrong on {len(rows.wrong):,} of its {total}"
            gold = Counter(coverage.gold[row] for row in rows.wrong).most_common()
            shares = listed([f"{label} ({count:,})" for label, count in gold])
            hint = f"it gives {rule.label} where the data has {shares}"
            examples = _examples(rows.wrong, dataset, coverage)
            yield warning("mostly-wrong", message, rule.span, hint, *examples)


def _taken_examples(
    file: AnalysedFile, dataset: Dataset, coverage: Coverage
) -> Iterator[Diagnostic]:
    """Pairs of rules of which the later is right more often where both match."""
    taken: dict[tuple[int, int], list[int]] = {}
    kept = Counter[tuple[int, int]]()
    for winner, rows in enumerate(coverage.rules):
        for row in rows.right:
            kept.update((winner, other) for other in coverage.hits.row(row).tolist())
        for row in rows.wrong:
            hits = coverage.hits.row(row).tolist()
            if right := [other for other in hits if file.rules[other].label == coverage.gold[row]]:
                taken.setdefault((winner, min(right)), []).append(row)
    for (winner, loser), lost in taken.items():
        is_stray = len(lost) == 1 and len(coverage.rules[loser].right) > 1
        if is_stray or len(lost) <= kept[winner, loser] or file.builder.formulas[loser] == ALWAYS:
            continue
        first, later = file.name_of(winner), file.name_of(loser)
        yield warning(
            "takes-examples",
            f"{first} takes {counted(len(lost), 'utterance')} that {later} gets right",
            file.rules[winner].span,
            f"narrow it, or move {later} above it, which fixes {len(lost):,} "
            f"and breaks {kept[winner, loser]:,} of those that both match",
            (file.rules[loser].span, f"{later} is here"),
            *_examples(lost, dataset, coverage),
        )


def _examples(rows: list[int], dataset: Dataset, coverage: Coverage) -> Iterator[tuple[Span, str]]:
    for row in rows[:EXAMPLES]:
        yield dataset.places[row], f"{quoted(dataset.turns[row])} is labelled {coverage.gold[row]}"
