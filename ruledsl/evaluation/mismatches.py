"""Signs that a rule file was not written for this data, which would make its score misleading."""

from collections.abc import Iterator

from ruledsl.analysis.lint.speakers import unknown_speakers
from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.runtime.rules import Rules


def find_mismatches(rules: Rules, dataset: Dataset, segments: bool) -> Iterator[Diagnostic]:
    place = Span(next(iter(rules.sources)))
    known = dict.fromkeys(label for label in dataset.labels if label is not None)
    if not segments and (foreign := [label for label in rules.labels if label not in known]):
        message = f"no row of the data has the label {listed(foreign, 'or')}"
        hint = did_you_mean(foreign[0], known) if len(foreign) == 1 else None
        hint = hint or f"its labels are {listed(list(known))}"
        yield Diagnostic("unknown-label", message, place, hint, "warning")
    yield from unknown_speakers(((name, place) for name in rules.speakers), dataset)
