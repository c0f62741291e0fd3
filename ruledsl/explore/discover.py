"""Drafting a file of topics from a log that has no labels."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.explore.draft import Draft, Evidence, write_draft
from ruledsl.explore.keywords import find_candidates
from ruledsl.explore.reading import Reading, open_log, strict_reading
from ruledsl.explore.sampling import Sample, good_turns, sample_log
from ruledsl.explore.speakers import is_conversation, require_speakers, speakers_of, spoken_by
from ruledsl.explore.topic_model import Segmented, topics_of_dialogues, topics_of_list
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.induce.embedding import embed, require_model
from ruledsl.induce.privacy import find_private
from ruledsl.induce.task import Progress
from ruledsl.ir.sources import shipped_files
from ruledsl.runtime.rules import load

# A larger log is sampled. More finds rarer words, and takes longer, above all with a teacher.
MOST_ROWS, MOST_ROWS_WITH_TEACHER = 60_000, 20_000
TOPIC_LIMIT = 200
# With fewer segments, or longer ones on average, single utterances tell more of the subjects.
LEAST_SEGMENTS, LONGEST_SEGMENTS = 20, 50


def discover(
    data: Any,
    *,
    topics: int | None = None,
    speaker: str | Sequence[str] = (),
    teacher: str | os.PathLike[str] | None = None,
    examples: bool = True,
    progress: Progress | None = None,
    **reading: Any,
) -> Draft:
    """Draft topics from a file, a folder, a list of files, a DataFrame or mappings.

    `topics` is their number, which is chosen from the log unless given. With `speaker`, only that
    speaker's words name topics. `teacher` is a sentence-transformers model. Without `examples`,
    no utterance is quoted. `reading` takes the options of `read_dataset`. Bad rows are an error.
    """
    if topics is not None and not 1 <= topics <= TOPIC_LIMIT:
        raise ValueError(f"topics must be from 1 to {TOPIC_LIMIT}, not {topics}")
    speakers = (speaker,) if isinstance(speaker, str) else tuple(speaker)
    model = None if teacher is None else os.fspath(teacher)
    with strict_reading(1, progress, **reading) as strict:
        return draft_topics(data, strict, topics, speakers, model, examples)


@collector_paused()
def draft_topics(
    data: Any,
    reading: Reading,
    count: int | None,
    speakers: tuple[str, ...],
    teacher: str | None,
    examples: bool,
) -> Draft:
    if teacher is not None:
        require_model(teacher)
    with open_log(data, reading) as log:
        sample = sample_log(log.parts(good_turns), MOST_ROWS_WITH_TEACHER if teacher else MOST_ROWS)
    place = Span(log.source.name)
    if not sample.turns:
        raise fault("no-data", "there are no rows", place)
    require_speakers(speakers, heard := speakers_of(sample.turns), place)
    is_wanted = spoken_by(heard, speakers)

    reading.progress("Finding the words", 0, None)
    texts = [turn if isinstance(turn, str) else turn.text for turn in sample.turns]
    tokens = encode(texts)
    private = find_private(tokens)
    candidates = find_candidates(tokens, private.words, is_wanted)
    starts = sample.starts if _are_dialogues(sample) else None
    meanings = embed(texts, teacher, reading.progress) if teacher else None

    reading.progress("Finding the topics", 0, None)
    found = {}
    if candidates.spellings and starts and (cues := _segment(sample, tokens)):
        found = topics_of_dialogues(candidates, meanings, count, cues)
    if candidates.spellings and not found:
        found = topics_of_list(candidates, meanings, count)
    if not found:
        hint = "topics need words that come back in several utterances; give more of the log"
        raise fault("no-topics", "there is too little text to find topics in", place, hint)
    is_quotable = ~private.rows & examples
    evidence = Evidence(sample, starts, tokens, candidates, is_quotable, speakers)
    return write_draft(list(found.values()), evidence)


def _are_dialogues(sample: Sample) -> bool:
    if len(sample.starts) > 1:
        return len(sample.starts) < len(sample.turns)
    return is_conversation(speakers_of(sample.turns))


def _segment(sample: Sample, tokens: TokenBatch) -> Segmented | None:
    rules = load(shipped_files()["topics"])  # by its path: the user's folder may have a namesake
    opens = np.zeros(len(sample.turns), bool)
    opens[sample.starts] = True
    labels = rules.decide(sample.turns, sample.starts, tokens).label
    cuts = (labels == rules.labels.index(BOUNDARY)) & ~opens
    segments = opens.sum() + cuts.sum()
    is_usable = segments >= max(LEAST_SEGMENTS, len(opens) / LONGEST_SEGMENTS)
    return Segmented(opens, cuts) if is_usable else None
