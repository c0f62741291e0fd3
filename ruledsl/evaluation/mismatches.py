"""Signs that a rule file was not written for this data, which would make its score misleading."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ruledsl.analysis.lint.speakers import unknown_speakers
from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.evaluation.request import Task
from ruledsl.evaluation.results import System
from ruledsl.runtime.rules import Rules

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def find_mismatches(rules: Rules, dataset: Dataset, tasks: Sequence[Task]) -> Iterator[Diagnostic]:
    place = Span(next(iter(rules.sources)))
    if "labels" in tasks:
        yield from _unknown("label", rules.labels, filter(None, dataset.labels), place)
    if "tags" in tasks:
        tags = (tag for own in dataset.tags for tag in own or ())
        yield from _unknown("tag", rules.tags, tags, place)
    if "slots" in tasks:
        slots = (slot.name for own in dataset.slots for slot in own or ())
        yield from _unknown("slot", rules.slots, slots, place)
    yield from unknown_speakers(((name, place) for name in rules.speakers), dataset)


def _unknown(
    noun: str, given: Sequence[str], gold: Iterable[str], place: Span
) -> Iterator[Diagnostic]:
    known = dict.fromkeys(gold)
    if known and (foreign := [name for name in given if name not in known]):
        message = f"no row of the data has the {noun} {listed(foreign, 'or')}"
        hint = did_you_mean(foreign[0], known) if len(foreign) == 1 else None
        hint = hint or f"its {noun}s are {listed(list(known))}"
        yield Diagnostic(f"unknown-{noun}", message, place, hint, "warning")


def dates_without_now(systems: Iterable[System]) -> Iterator[Diagnostic]:
    """One warning, if some date is wrong only for lack of the day on which it was said."""
    for system in systems:
        for own in system.judgements.values():
            dates = {j.start for j in own if j.outcome == "missed" and _DATE.match(str(j.value))}
            values = (j.value for j in own if j.outcome == "false" and j.start in dates)
            if any(value is None or str(value).startswith("XXXX") for value in values):
                message = "some dates are wrong because it is not known when they were said"
                hint = "give --now DATE, or a column called now"
                yield Diagnostic("no-now", message, hint=hint, severity="warning")
                return
