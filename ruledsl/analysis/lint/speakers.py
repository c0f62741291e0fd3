"""Speakers that rules test for and the data lacks, of which `run`, `check` and `eval` all warn."""

from collections.abc import Iterable, Iterator, Sequence

from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE, Diagnostic, Span, did_you_mean
from ruledsl.core.dialogue import speaker_key
from ruledsl.syntax.spelling import quote


def unknown_speakers(named: Iterable[tuple[str, Span]], dataset: Dataset) -> Iterator[Diagnostic]:
    """`named` has each name that the rules test for, and where to report it."""
    heard = list(dict.fromkeys(turn.speaker for turn in dataset.turns if turn.speaker))
    settled = set(map(speaker_key, heard))
    for name, place in named:
        if speaker_key(name) not in settled:
            settled.add(speaker_key(name))
            yield unknown_speaker(name, place, heard)


def unknown_speaker(name: str, place: Span = NOWHERE, heard: Sequence[str] = ()) -> Diagnostic:
    hint = (
        "check the spelling, name a column with --speaker-column, or write lines such as 客: はい"
    )
    if heard:
        hint = did_you_mean(name, heard) or f"its speakers are {listed(heard)}"
    message = f"the data has no speaker {quote(name)}"
    return Diagnostic("unknown-speaker", message, place, hint, "warning")
