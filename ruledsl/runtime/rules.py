"""A loaded rule file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from datetime import date
from functools import cached_property
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ruledsl.compiler import artefact
from ruledsl.compiler.program import Program
from ruledsl.core.arrays import Array
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Span, UtteranceError, fault
from ruledsl.core.turn import BOUNDARY, CONTINUATION, Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.ir.sources import Source, find_source
from ruledsl.runtime.alone import LoneMatcher
from ruledsl.runtime.charts import KeptTokens
from ruledsl.runtime.decided import DecidedBatch
from ruledsl.runtime.inputs import TurnLike, as_list, as_now, as_turn, as_turns, dialogue_rows
from ruledsl.runtime.kernels.buffers import ENTRY
from ruledsl.runtime.matcher import Decisions, Matcher, Scanned
from ruledsl.runtime.result import Result, results_of
from ruledsl.runtime.scanner import CHUNK_ROWS

if TYPE_CHECKING:
    from ruledsl.ir.resolver import ResolvedFile
    from ruledsl.syntax.tree import RuleFile

_ROWS_FOR_A_THREAD = 4 * CHUNK_ROWS  # with fewer, starting it costs about what it saves


def load(rules: str | os.PathLike[str] = "fig2") -> Rules:
    """The rule file at this path, or the shipped one of this name."""
    source = find_source(rules)
    program = artefact.restore(source)
    return Rules(program) if program else _compile_and_save(source)


@collector_paused()  # until the tree is gone, so that no collection has to look through it
def _compile_and_save(source: Source) -> Rules:
    file = _resolve(source)
    rules = Rules.from_resolved(file)
    with suppress(OSError):  # a cache that cannot be written only costs time
        artefact.save(rules.program, source, file.linked.uses)
    return rules


def _resolve(source: Source, tree: RuleFile | None = None) -> ResolvedFile:
    from ruledsl.ir.resolver import resolve  # the parser is slow to import

    return resolve(source, tree)


class Rules:
    """Safe to share between threads, and to pickle."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.matcher = Matcher(program)
        self.labels = program.labels
        self.names = program.rule_names
        self.weighted = program.weighted
        self.catch_alls = frozenset(program.catch_alls)
        self.speakers = program.speakers
        self.semantic_words = program.semantic_words
        self.feature_names = program.features[1:]
        self.uses_context = program.context.is_used
        self.lookahead = program.context.lookahead
        self.sources = program.sources
        self.fields = list(program.fields)
        self.annotations = program.annotations
        self.tags, self.topics, self.slots = (
            [*dict.fromkeys(each.label for each in program.annotations if each.kind == kind)]
            for kind in ("tag", "topic", "slot")
        )
        # Statements are numbered with the rules first.
        self.statement_names = [*self.names, *(each.name for each in program.annotations)]
        self.spans = program.spans

    @classmethod
    def from_resolved(cls, file: ResolvedFile) -> Rules:
        from ruledsl.compiler.assembler import compile_file

        return cls(compile_file(file))

    @classmethod
    @collector_paused()
    def from_text(
        cls, text: str, name: str = "<rules>", folder: str | os.PathLike[str] | None = None
    ) -> Rules:
        """`folder` is where `use` looks before the shipped files."""
        return cls.from_resolved(
            _resolve(Source(name, text, None if folder is None else Path(folder)))
        )

    @classmethod
    @collector_paused()
    def from_tree(cls, tree: RuleFile, folder: Path | None = None) -> Rules:
        return cls.from_resolved(_resolve(Source(tree.span.file or "<rules>", "", folder), tree))

    def __reduce__(self) -> tuple[type[Rules], tuple[Program]]:
        return Rules, (self.program,)

    def __repr__(self) -> str:
        return f"<Rules {next(iter(self.sources))}: {len(self.names)} rules>"

    def classify(self, text: TurnLike, *, now: date | str | None = None) -> Result:
        """`now` is when it was said, for relative dates, unless a mapping has its own."""
        if isinstance(text, list):
            raise TypeError("classify takes one utterance; classify_many takes a list")
        turn = text if type(text) is str else as_turn(text, self.fields)
        if self.program.measures or not (isinstance(turn, str) or turn.error is None):
            return self.results([turn], now=now)[0]
        return self._alone.classify(turn, None if now is None else as_now(now))

    @cached_property
    def _alone(self) -> LoneMatcher:
        return LoneMatcher(self.matcher)

    def classify_many(
        self, texts: Iterable[TurnLike], *, now: date | str | None = None
    ) -> list[Result]:
        """Each utterance stands alone. A large batch may use a second core."""
        with collector_paused():
            turns = as_turns(texts, self.fields)
            if len(turns) >= _ROWS_FOR_A_THREAD:
                from ruledsl.features.read_ahead import analyses, has_spare_core  # slow to import

                if has_spare_core():
                    kept = KeptTokens()
                    with closing(analyses(turns)) as ahead:
                        scanned = self.matcher.scan(turns, None, ahead=ahead, kept=kept)
                    return results_of(self._decided(scanned, kept, now))
            return self.results(turns, now=now)

    def classify_dialogue(
        self, turns: Iterable[TurnLike], *, now: date | str | None = None
    ) -> list[Result]:
        """The utterances are one dialogue, in order, unless mappings give each its `dialogue`."""
        return self._in_dialogues(as_list(turns), now, False)

    def segment(self, turns: Iterable[TurnLike], *, now: date | str | None = None) -> list[Result]:
        """As `classify_dialogue`, cutting where the rules give 境界 or the topic changes."""
        if not (BOUNDARY in self.labels or self.topics or {*self.labels} <= {CONTINUATION}):
            hint = 'the shipped file "topics" finds boundaries with no training'
            message = f"these rules cannot segment: they have no topic, and no label {BOUNDARY}"
            raise fault("no-boundary-label", message, Span(next(iter(self.sources))), hint)
        return self._in_dialogues(as_list(turns), now, True)

    @collector_paused()
    def _in_dialogues(
        self, given: list[TurnLike], now: date | str | None, segments: bool
    ) -> list[Result]:
        """In the order given, where the dialogues may be interleaved."""
        turns, dialogues = as_turns(given, self.fields), list(dialogue_rows(given).values())
        if len(dialogues) < 2:
            return self.results(turns, [0], now=now, segments=segments)
        order = [*chain(*dialogues)]
        starts = [*accumulate(map(len, dialogues[:-1]), initial=0)]
        try:
            results = self.results(
                [turns[row] for row in order], starts, now=now, segments=segments
            )
        except UtteranceError as error:
            raise error.moved(order) from None
        by_row = dict(zip(order, results, strict=True))
        return [by_row[row] for row in range(len(turns))]

    def results(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None = None,
        tokens: TokenBatch | None = None,
        *,
        now: date | str | None = None,
        segments: bool = False,
        tolerant: bool = False,
        charted: bool = False,
    ) -> list[Result]:
        """`starts` has the first row of each dialogue. Without it, each row stands alone.

        `tokens`, if given, is `encode(turns)`. `segments` gives the labels of `segment`. If
        `tolerant`, an utterance that is refused gets a result with an `error`, and nothing raises.
        `charted` saves time where every result will be explained.
        """
        kept = KeptTokens()
        scanned = self.matcher.scan(turns, starts, tokens, tolerant, kept=kept, charted=charted)
        return results_of(self._decided(scanned, kept, now, segments))

    def _decided(
        self, scanned: Scanned, kept: KeptTokens, now: date | str | None, segments: bool = False
    ) -> DecidedBatch:
        matcher, (turns, table, facts, charts) = self.matcher, scanned
        decisions = matcher.evaluate_rules(table, facts)
        return DecidedBatch(matcher, turns, table, decisions, charts, kept, as_now(now), segments)

    def decide(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None = None,
        tokens: TokenBatch | None = None,
    ) -> Decisions:
        """As `results`, in arrays."""
        _, table, facts, *_ = self.matcher.scan(turns, starts, tokens)
        return self.matcher.evaluate_rules(table, facts)

    def feature_lists(
        self, turns: Sequence[Turn | str], tokens: TokenBatch | None = None
    ) -> list[list[str]]:
        """Each row's features, under a feature set that derives them."""
        tokens = tokens or encode(turns)
        lists = []
        with LOCK:
            names = self.program.features + [word.surface for word in tokens.vocabulary.morphemes]
            for scan in self.matcher.scanner.scan(tokens):
                offsets, places = scan.places
                flat = list(map(names.__getitem__, places[:, ENTRY].tolist()))
                edges = offsets.tolist()
                lists += [flat[start + 1 : end] for start, end in pairwise(edges)]
        return lists
