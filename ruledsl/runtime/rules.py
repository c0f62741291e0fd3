"""A loaded rule file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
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
from ruledsl.runtime.inputs import TurnLike, as_list, as_turn, as_turns, dialogue_rows
from ruledsl.runtime.kernels.buffers import ENTRY
from ruledsl.runtime.matcher import Decisions, Matcher
from ruledsl.runtime.result import DecidedBatch, Result

if TYPE_CHECKING:
    from ruledsl.ir.resolver import ResolvedFile
    from ruledsl.syntax.tree import RuleFile


def load(rules: str | os.PathLike[str] = "fig2") -> Rules:
    """The rule file at this path, or the shipped one of this name."""
    source = find_source(rules)
    if program := artefact.restore(source):
        return Rules(program)
    file = _resolve(source)
    loaded = Rules.from_resolved(file)
    with suppress(OSError):  # a cache that cannot be written only costs time
        artefact.save(loaded.program, source, file.linked.uses)
    return loaded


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
        self.speakers = program.speakers
        self.semantic_words = program.semantic_words
        self.feature_names = program.features[1:]
        self.uses_context = program.context.is_used
        self.lookahead = program.context.lookahead
        self.sources = program.sources
        self.spans = program.rule_spans

    @classmethod
    def from_resolved(cls, file: ResolvedFile) -> Rules:
        from ruledsl.compiler.assembler import compile_file

        return cls(compile_file(file))

    @classmethod
    def from_text(cls, text: str, name: str = "<rules>", folder: Path | None = None) -> Rules:
        """`folder` is where `use` looks before the shipped files."""
        return cls.from_resolved(_resolve(Source(name, text, folder)))

    @classmethod
    def from_tree(cls, tree: RuleFile, folder: Path | None = None) -> Rules:
        return cls.from_resolved(_resolve(Source(tree.span.file or "<rules>", "", folder), tree))

    def __reduce__(self) -> tuple[type[Rules], tuple[Program]]:
        return Rules, (self.program,)

    def __repr__(self) -> str:
        return f"<Rules {next(iter(self.sources))}: {len(self.names)} rules>"

    def classify(self, text: TurnLike) -> Result:
        if isinstance(text, list):
            raise TypeError("classify takes one utterance; classify_many takes a list")
        return self._batch([as_turn(text)]).result(0)

    def classify_many(self, texts: Iterable[TurnLike]) -> list[Result]:
        """Each utterance stands alone."""
        with collector_paused():
            return self.results(as_turns(texts))

    def classify_dialogue(self, turns: Iterable[TurnLike]) -> list[Result]:
        """The utterances are one dialogue, in order, unless mappings give each its `dialogue`."""
        given = as_list(turns)
        with collector_paused():
            read, dialogues = as_turns(given), dialogue_rows(given)
            return self._by_dialogue(read, dialogues) if dialogues[1:] else self.results(read, [0])

    def _by_dialogue(self, turns: list[Turn | str], dialogues: list[list[int]]) -> list[Result]:
        """In the order of `turns`, where the dialogues may be interleaved."""
        order = [*chain(*dialogues)]
        starts = [*accumulate(map(len, dialogues[:-1]), initial=0)]
        try:
            results = dict(zip(order, self.results([turns[r] for r in order], starts), strict=True))
        except UtteranceError as error:
            raise error.moved(order) from None
        return [results[row] for row in range(len(turns))]

    def segment(self, turns: Iterable[TurnLike]) -> list[Result]:
        """As `classify_dialogue`, cutting where the rules give 境界."""
        if BOUNDARY not in self.labels and not {*self.labels} <= {CONTINUATION}:
            hint = 'the shipped file "topics" finds boundaries with no training'
            message = f"no rule has the label {BOUNDARY}, so these rules cannot segment"
            raise fault("no-boundary-label", message, Span(next(iter(self.sources))), hint)
        results = self.classify_dialogue(turns)
        for result in results:
            result.label = BOUNDARY if result.boundary else CONTINUATION
            if result.opens_dialogue:
                result.rule = None
        return results

    def results(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None = None,
        tokens: TokenBatch | None = None,
    ) -> list[Result]:
        """`starts` has the first row of each dialogue. Without it, each row stands alone.

        `tokens`, if given, is `encode(turns)`.
        """
        return self._batch(turns, starts, tokens).results()

    def _batch(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None = None,
        tokens: TokenBatch | None = None,
    ) -> DecidedBatch:
        matcher = self.matcher
        table = matcher.dialogue_table(turns, starts)
        decisions = matcher.evaluate_rules(table, matcher.find_facts(turns, table, tokens))
        return DecidedBatch(matcher, turns, table, decisions)

    def decide(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None = None,
        tokens: TokenBatch | None = None,
    ) -> Decisions:
        """As `results`, in arrays."""
        return self._batch(turns, starts, tokens).decisions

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
