"""Where in labelled data a literal's failure to match may have cost a right answer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.coverage import Coverage
from ruledsl.analysis.explain.literals import own_literals
from ruledsl.core.dataset import Dataset
from ruledsl.syntax.tree import Condition, Node, Scoped

NEARBY = 3  # utterances, for clauses that may look any way back
_OFFSETS = {"also": (0,), "not": (0,), "prev": (-1,), "next": (1,)}


class Stakes:
    def __init__(self, version: AnalysedFile, dataset: Dataset, coverage: Coverage) -> None:
        self._rules, self._starts, self._coverage = version.rules, dataset.starts, coverage
        self._uses: defaultdict[str, set[tuple[int, int, bool]]] = defaultdict(set)
        for number, rule in enumerate(version.rules):
            for nodes, offsets, forbidden in _parts(rule.condition, {0}, forbidden=False):
                for text in own_literals(version.linked, nodes):
                    self._uses[text].update((number, offset, forbidden) for offset in offsets)

    def matters(self, literal: str, row: int) -> bool:
        """Whether a match in this row could help a rule to mend a wrong answer."""
        if literal not in self._uses:  # it is in a rewrite or the like, and may affect any rule
            return self._is_wrong(row)
        return any(
            self._is_wrong(row - offset)
            and bisect_right(self._starts, row) == bisect_right(self._starts, row - offset)
            and self._would_help(number, row - offset, forbidden)
            for number, offset, forbidden in self._uses[literal]
        )

    def _is_wrong(self, row: int) -> bool:
        gold, predicted = self._coverage.gold, self._coverage.predicted
        return 0 <= row < len(gold) and gold[row] not in (None, predicted[row])

    def _would_help(self, number: int, row: int, forbidden: bool) -> bool:
        rule, winner = self._rules[number], self._coverage.winners[row]
        if rule.weights:
            return True
        if forbidden:
            return number == winner
        return rule.label == self._coverage.gold[row] and not 0 <= winner < number


def _parts(
    condition: Condition, offsets: set[int], forbidden: bool
) -> Iterator[tuple[list[Node], set[int], bool]]:
    """Each level's own nodes, the utterances they are sought in, and whether a match is bad."""
    plain = [clause for clause in condition.clauses if not isinstance(clause, Scoped)]
    yield [*condition.patterns, *plain], offsets, forbidden
    for clause in condition.clauses:
        if isinstance(clause, Scoped):
            steps = _OFFSETS.get(clause.kind, range(-NEARBY, 0))
            further = {offset + step for offset in offsets for step in steps}
            yield from _parts(clause.condition, further, forbidden != (clause.kind == "not"))
