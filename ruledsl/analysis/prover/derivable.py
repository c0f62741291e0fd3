"""Which runs of features a feature set can derive from text.

Deriving only ever changes the end of the list. So a run that stands in a list was once at its
end, and was completed by one step: a definition or a rewrite. The search walks back through
the steps that could have done so, and errs only towards "derivable".
"""

from collections.abc import Iterator
from itertools import product, takewhile
from typing import NamedTuple

from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.ir.items import SOME_FORM
from ruledsl.ir.nodes import Rewrite

Features = tuple[str, ...]
MOST_STEPS = 2_000  # of one search; more finds more dead rules, and takes longer


class Step(NamedTuple):
    """Takes `before` off the end of the list and puts `after` there."""

    before: Features
    after: Features
    defined: str | None = None  # the feature whose definition this is


class Derivations:
    def __init__(self, builder: FormulaBuilder) -> None:
        self._builder, features = builder, builder.file.features
        self.forms = {name for name, each in features.items() if each.syntax.kind == "form"}
        self._known: dict[Features, bool] = {(): True}
        self._overriding: dict[str, list[Rewrite]] = {}
        self._steps: dict[str, list[Step]] = {}
        steps = [
            Step((), (name, SOME_FORM) if feature.inflected else (name,), name)
            for name, feature in features.items()
            if name not in self.forms
        ]
        steps += [Step(rewrite.previous, rewrite.result) for rewrite in builder.file.rewrites]
        # A run is known by its last features, which must be enough to see any rewrite apply.
        self.window = max([2, *(len(step.before) + 1 for step in steps)])
        for step in steps:
            for written in _outputs(step.after):
                for length in range(_kept(step.before, written) + 1, len(written) + 1):
                    part = step._replace(after=written[:length])
                    self._steps.setdefault(self._kind(part.after[-1]), []).append(part)

    def _kind(self, name: str) -> str:
        return SOME_FORM if name in self.forms else name

    def _may_equal(self, one: str, other: str) -> bool:
        return one == other or (SOME_FORM in (one, other) and self._kind(one) == self._kind(other))

    def can_derive(self, run: Features) -> bool:
        if run not in self._known:
            self._known[run] = self._search(run)
        return self._known[run]

    def _search(self, run: Features) -> bool:
        seen, waiting = {run}, [run]
        while waiting:
            for earlier in self._undo(waiting.pop()):
                if self._known.get(earlier) or len(seen) > MOST_STEPS:
                    return True
                if earlier not in seen:
                    seen.add(earlier)
                    waiting.append(earlier)
        return False

    def _undo(self, run: Features) -> Iterator[Features]:
        """How the list may have ended, one step before it had `run`."""
        for step in self._steps.get(self._kind(run[-1]), ()):
            if all(map(self._may_equal, reversed(run), reversed(step.after))):
                rest = run[: -len(step.after)]
                if step.defined is None or self.overriding_rewrite(rest, step.defined) is None:
                    yield (rest + step.before)[-self.window :]

    def overriding_rewrite(self, before: Features, feature: str) -> Rewrite | None:
        """A rewrite that, after `before`, beats the feature's definition wherever it matches."""
        if feature not in self._overriding:
            file, translate = self._builder.file, self._builder.item
            entries = translate(file.features[feature].members)
            self._overriding[feature] = [
                rewrite
                for rewrite in file.rewrites
                if not rewrite.yields_to_users and entries <= translate(rewrite.item)
            ]
        for rewrite in self._overriding[feature]:
            ends = zip(reversed(rewrite.previous), reversed(before), strict=False)
            if len(rewrite.previous) <= len(before) and all(
                wanted in (name, self._kind(name)) for wanted, name in ends
            ):
                return rewrite
        return None


def _kept(before: Features, after: Features) -> int:
    """How many features a step puts back as they were. It makes no new run of those."""
    same = (old == new != SOME_FORM for old, new in zip(before, after, strict=False))
    return sum(takewhile(bool, same))


def _outputs(written: Features) -> set[Features]:
    """A word may have no form, and then gives none."""
    options = [[(name,), ()] if name == SOME_FORM else [(name,)] for name in written]
    return {sum(choice, ()) for choice in product(*options)}
