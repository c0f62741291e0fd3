"""The warnings that a data set gives rise to."""

from collections import Counter
from collections.abc import Container, Iterator

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.coverage import Coverage
from ruledsl.analysis.explain.literals import find_longer_words, own_literals
from ruledsl.analysis.lint.speakers import unknown_speakers
from ruledsl.analysis.lint.stakes import Stakes
from ruledsl.analysis.naming import listed, quoted, rule_name
from ruledsl.analysis.prover.logic import ALWAYS
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, Span, counted
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.syntax.spelling import quote
from ruledsl.syntax.tree import Speaker
from ruledsl.syntax.walk import walk

EXAMPLES = 3


def find_data_warnings(
    version: AnalysedFile, dataset: Dataset, dead: Container[Span]
) -> list[Diagnostic]:
    """`dead` has the places of rules already known never to fire."""
    tokens = encode(dataset.turns)
    coverage = Coverage.measure(version.program, dataset, tokens=tokens)
    findings = _Findings(version, dataset, coverage)
    found = list(findings.never_fired(dead))
    if version.program.speakers:
        clauses = (node for node in walk(version.linked.tree) if isinstance(node, Speaker))
        found += unknown_speakers(((clause.name, clause.span) for clause in clauses), dataset)
    if not version.program.weighted:
        found += [*findings.mostly_wrong(), *findings.taken_examples()]
    return [*found, *_inside_words(version, dataset, tokens, coverage)]


class _Findings:
    def __init__(self, version: AnalysedFile, dataset: Dataset, coverage: Coverage) -> None:
        self._rules = version.rules
        self._dataset = dataset
        self._coverage = coverage
        formulas = version.meaning.formulas
        self._catch_alls = {number for number, f in enumerate(formulas) if f == ALWAYS}

    def never_fired(self, dead: Container[Span]) -> Iterator[Diagnostic]:
        coverage = self._coverage
        idle = {
            number: Counter[int]()
            for number, rule in enumerate(self._rules)
            if not (coverage.rules[number].fired or rule.span in dead or number in self._catch_alls)
        }
        owners = coverage.hits.owners().tolist()
        for row, number in zip(owners, coverage.hits.values.tolist(), strict=True):
            if number in idle:
                idle[number][coverage.winners[row]] += 1
        for number, takers in idle.items():
            rule = self._rules[number]
            reason = "it matches no utterance"
            if takers:
                shares = [f"{rule_name(self._rules[n])} ({k:,})" for n, k in takers.most_common()]
                reason = (
                    f"it matches {counted(takers.total(), 'utterance')}, taken by {listed(shares)}"
                )
            message = f"{rule_name(rule)} never fires on the data: {reason}"
            yield Diagnostic("never-fires", message, rule.span, None, "warning")

    def mostly_wrong(self) -> Iterator[Diagnostic]:
        for rule, rows in zip(self._rules, self._coverage.rules, strict=True):
            if len(rows.wrong) > len(rows.right):
                total = counted(len(rows.wrong) + len(rows.right), "labelled utterance")
                truths = Counter(self._coverage.gold[row] for row in rows.wrong).most_common()
                yield Diagnostic(
                    "mostly-wrong",
                    f"{rule_name(rule)} is wrong on {len(rows.wrong):,} of its {total}",
                    rule.span,
                    f"it gives {rule.label} where the data has "
                    + listed([f"{label} ({count:,})" for label, count in truths]),
                    "warning",
                    self._examples(rows.wrong),
                )

    def taken_examples(self) -> Iterator[Diagnostic]:
        """Pairs of rules of which the later is right more often where both match."""
        coverage = self._coverage
        taken: dict[tuple[int, int], list[int]] = {}
        kept = Counter[tuple[int, int]]()
        for winner, rows in enumerate(coverage.rules):
            for row in rows.right:
                kept.update((winner, other) for other in coverage.hits.row(row).tolist())
            for row in rows.wrong:
                for other in sorted(coverage.hits.row(row).tolist()):
                    if self._rules[other].label == coverage.gold[row]:
                        taken.setdefault((winner, other), []).append(row)
                        break
        for (winner, owner), lost in taken.items():
            is_stray = len(lost) == 1 and len(coverage.rules[owner].right) > 1
            if is_stray or len(lost) <= kept[winner, owner] or owner in self._catch_alls:
                continue
            taker, victim = rule_name(self._rules[winner]), rule_name(self._rules[owner])
            yield Diagnostic(
                "takes-examples",
                f"{taker} takes {counted(len(lost), 'utterance')} that {victim} gets right",
                self._rules[winner].span,
                f"narrow it, or move {victim} above it, which fixes {len(lost):,} "
                f"and breaks {kept[winner, owner]:,} of those that both match",
                "warning",
                ((self._rules[owner].span, f"{victim} is here"), *self._examples(lost)),
            )

    def _examples(self, rows: list[int]) -> tuple[tuple[Span, str], ...]:
        turns, places, gold = self._dataset.turns, self._dataset.places, self._coverage.gold
        return tuple(
            (places[row], f"{quoted(turns[row])} is labelled {gold[row]}")
            for row in rows[:EXAMPLES]
        )


def _inside_words(
    version: AnalysedFile, dataset: Dataset, tokens: TokenBatch, coverage: Coverage
) -> Iterator[Diagnostic]:
    literals = own_literals(version.linked, version.linked.tree.statements)
    matters = Stakes(version, dataset, coverage).matters if any(coverage.gold) else None
    for text, words in find_longer_words(list(literals), dataset.turns, tokens, matters).items():
        shares = [f"{word} ({count:,})" for word, count in words.most_common()]
        yield Diagnostic(
            "inside-word",
            f"{quote(text)} does not match inside {listed(shares, 'or')}",
            literals[text].span,
            "a literal matches whole words: add those that you mean",
            "warning",
        )
