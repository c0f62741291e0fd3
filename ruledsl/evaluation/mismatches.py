"""Signs that a rule file was not written for this data, which would make its score misleading."""

from collections.abc import Iterable, Iterator, Sequence

from ruledsl.analysis.lint.speakers import unknown_speakers
from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.evaluation.request import Task
from ruledsl.runtime.rules import Rules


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
