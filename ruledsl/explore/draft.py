"""A drafted file of topics: names from their words, and the matcher's own counts and examples."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import counted
from ruledsl.core.files import write_atomically
from ruledsl.core.turn import BOUNDARY, Turn
from ruledsl.corpus.batch import Record
from ruledsl.explore.clustering import members
from ruledsl.explore.keywords import Candidates
from ruledsl.explore.sampling import Sample
from ruledsl.explore.word_counts import EXAMPLE_LENGTH
from ruledsl.features.tokens import TokenBatch
from ruledsl.induce.learned import require_writable
from ruledsl.runtime.rules import Rules
from ruledsl.syntax import tree
from ruledsl.syntax.printer import format_file

NAME_WORDS, NAME_CELLS = 3, 30  # the most in a topic's name, unless one word is wider
LEAST_IN_NAME = 0.15  # a later word's uses, against those of the first; lower makes longer names
EXAMPLES = 3
FIELDS = ("topic", "utterances", "share", "dialogues", "words", "examples")
ADVICE = (
    "Rename the topics, join those that are one, and delete the words that do not belong.",
    "An utterance with the words of several topics gets the first, unless it has the current one.",
)
EACH_ROW_ALONE = tree.Rule(
    "each-row",
    tree.Condition(tree.CATCH_ALL_BODY),
    BOUNDARY,
    comments=(
        " The rows were no dialogue, so no topic lasts into the next. For dialogues, delete this.",
    ),
)


class Evidence(NamedTuple):
    """What a draft is made from. `starts` is None where each utterance stands alone."""

    sample: Sample
    starts: list[int] | None
    tokens: TokenBatch
    candidates: Candidates
    is_quotable: Array  # by row
    speakers: tuple[str, ...]  # only these name topics, if there are any


@dataclass(frozen=True, repr=False)
class Draft:
    """`topics` has a record for each, the commonest first, counted in `utterances` of `total`."""

    tree: tree.RuleFile
    topics: list[Record]
    utterances: int
    total: int

    def __repr__(self) -> str:
        return f"<Draft: {counted(len(self.topics), 'topic')}>"

    @cached_property
    def text(self) -> str:
        return format_file(self.tree)

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_text(self.text, "<draft>")

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """`force` replaces a file that exists."""
        require_writable(Path(path), force=force)
        write_atomically(Path(path), self.text.encode())


def write_draft(topics: list[list[int]], evidence: Evidence) -> Draft:
    """`topics` has each one's words, as indexes into the candidates."""
    sample, spellings = evidence.sample, evidence.candidates.spellings
    clauses = (tree.Speaker(evidence.speakers),) if evidence.speakers else ()
    literals = [[text for word in words for text in spellings[word]] for words in topics]
    statements = [
        tree.Annotation(None, "topic", str(number), tuple(map(tree.Literal, texts)), clauses)
        for number, texts in enumerate(literals)
    ]
    rules = Rules.from_tree(tree.RuleFile((tree.Use("words"), *statements)))
    results = rules.results(sample.turns, evidence.starts, evidence.tokens, tolerant=True)
    topic_of_row = np.array([int(result.topic or -1) for result in results])
    dialogues = np.searchsorted(sample.starts, np.arange(len(results)), "right")
    texts = [turn if isinstance(turn, str) else turn.text for turn in sample.turns]
    misfits = np.array([abs(len(t) / (1 + t.isascii()) - EXAMPLE_LENGTH) for t in texts])
    is_start = np.diff(topic_of_row, prepend=-1) != 0 if evidence.starts else topic_of_row >= 0
    openers = members(np.where(is_start, topic_of_row, -1)) @ evidence.candidates.whole
    merits = openers.toarray() * evidence.candidates.weights
    by_word = evidence.candidates.whole.tocsc()

    records, kept = [], []
    for number, (statement, words) in enumerate(zip(statements, topics, strict=True)):
        if not (is_member := topic_of_row == number).any():
            continue  # those above it take all its rows
        examples: dict[str, int] = {}
        for word in [*words, *words[:1] * EXAMPLES]:  # one for each word, as far as they go
            rows = by_word.indices[by_word.indptr[word] : by_word.indptr[word + 1]]
            rows = rows[is_member[rows] & evidence.is_quotable[rows]]
            nearest = map(int, rows[np.argsort(misfits[rows], kind="stable")])
            fits = (
                r for r in nearest if texts[r] not in examples and number in results[r].annotations
            )
            if len(examples) < EXAMPLES and (row := next(fits, None)) is not None:
                examples[texts[row]] = row
        size, share = int(is_member.sum()), float(is_member.mean())
        spread = len(np.unique(dialogues[is_member])) if evidence.starts else None
        name = _name([(merits[number, word], spellings[word][0]) for word in words])
        values = (name, size, share, spread, literals[number], list(examples))
        records.append(dict(zip(FIELDS, values, strict=True)))
        comment = f" {counted(size, 'utterance')} ({share:.1%})"
        comment += f" in {counted(spread, 'dialogue')}" if spread else ""
        tests = tuple(_test(sample.turns[row], evidence.speakers) for row in examples.values())
        kept.append(replace(statement, label=name, tests=tests, comments=(comment,)))

    source = counted(sample.total, "utterance")
    if len(texts) < sample.total:
        source = f"a sample of {len(texts):,} of {source}"
    heading = (f"Topics drafted from {source}, of which {np.mean(topic_of_row >= 0):.0%} get one.",)
    comments = tuple(f" {line}" for line in heading + ADVICE)
    apart = () if evidence.starts else (EACH_ROW_ALONE,)
    file = tree.RuleFile((tree.Use("words"), *kept, *apart), comments=comments)
    return Draft(file, sorted(records, key=lambda r: -r["utterances"]), len(texts), sample.total)


def _name(words: Sequence[tuple[float, str]]) -> str:
    """From the words that most often start it. No word is in two topics, so no name is either."""
    ranked, chosen = sorted(words, key=lambda word: -word[0]), list[str]()
    for merit, text in ranked:
        if merit >= LEAST_IN_NAME * ranked[0][0] and not any(
            t in text or text in t for t in chosen
        ):
            chosen.append(text)
    while len(chosen) > NAME_WORDS or (len(chosen) > 1 and cell_len("".join(chosen)) > NAME_CELLS):
        chosen.pop()
    return ("/" if "".join(chosen).isascii() else "・").join(chosen)


def _test(turn: Turn | str, speakers: tuple[str, ...]) -> tree.Test:
    text = turn if isinstance(turn, str) else turn.text
    return tree.Test((Turn(text, speakers[0] if speakers else None),))
