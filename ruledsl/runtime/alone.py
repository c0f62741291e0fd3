"""Decides one utterance with the matcher's kernels, in arrays that it reuses.

For so little text, the new arrays and the layers of a batch would cost as much as the work.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import numpy as np

from ruledsl import jit
from ruledsl.compiler.program import KEPT, SLOT_FACT, Program
from ruledsl.core.arrays import Array, Ragged, int32, ragged
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.core.dialogue import SPEAKER, dialogue_table, speaker_id
from ruledsl.core.text import prepare
from ruledsl.core.turn import Turn
from ruledsl.features.dictionary import dictionary
from ruledsl.features.given import is_annotated
from ruledsl.features.lattice import new_lattice
from ruledsl.features.mecab import LOCK
from ruledsl.features.nodes import blank_analysis, find_paths
from ruledsl.features.repairs import find_suspects, repair_rows
from ruledsl.features.tokens import TokenBatch, current_vocabulary, encode
from ruledsl.features.vocabulary import Vocabulary, WordTable
from ruledsl.runtime.charts import KeptTokens
from ruledsl.runtime.decided import DecidedBatch
from ruledsl.runtime.entries import EntryTable
from ruledsl.runtime.fields import field_facts
from ruledsl.runtime.kernels.buffers import FIRST_FACT, Entries, Work
from ruledsl.runtime.kernels.evaluate import TURN_LIST, evaluate_rules, weigh
from ruledsl.runtime.kernels.guesses import LEFT_OVER, find_candidates
from ruledsl.runtime.kernels.scan import scan_patterns
from ruledsl.runtime.matcher import NO_TIMES, Decisions, Matcher, softmax
from ruledsl.runtime.result import Result
from ruledsl.runtime.scanner import NO_RUNS, Scan
from ruledsl.runtime.slots import SlotChart

_SHORT_LINE = 1000  # bytes. In a longer one the fixed costs are small anyway


class LoneUtterance(DecidedBatch):
    """A batch of one. It keeps bytes, and makes arrays only if they are asked for."""

    tokens = KeptTokens()

    def __init__(
        self,
        matcher: Matcher,
        turn: Turn | str,
        facts: bytes,
        scores: bytes,
        charts: list[SlotChart],
        now: datetime | None,
    ) -> None:
        self.matcher, self.turns, self.slot_charts, self.now = matcher, (turn,), charts, now
        self._facts, self._scores = facts, scores
        if by_fact := matcher.annotations_by_fact:
            found = by_fact.keys() & memoryview(facts).cast("i")
            self.annotations = [sorted([number for fact in found for number in by_fact[fact]])]
            if not charts:
                self.slots = {}

    def _probabilities(self, start: int, stop: int) -> Array:
        return softmax(np.frombuffer(self._scores)[None])

    def topic(self, row: int) -> str | None:
        return next(iter(self.names(row, "topic")), None)

    @cached_property
    def table(self) -> Array:  # type: ignore[override]
        return dialogue_table(self.turns, None)

    @cached_property
    def decisions(self) -> Decisions:  # type: ignore[override]
        return self.matcher.evaluate_rules(self.table, ragged([memoryview(self._facts).cast("i")]))


class _Calls:
    """The kernels that read one vocabulary's tables, bound to them."""

    def __init__(self, entry_table: EntryTable) -> None:
        self.entry_table, self.size = entry_table, 0
        self.words: WordTable | None = None
        self.entries: Entries | None = None

    def update(self, program: Program, tokens: Ragged, work: Work, vocabulary: Vocabulary) -> None:
        words, entries = vocabulary.table(), self.entry_table.current()
        if words is not self.words or entries is not self.entries:
            links, (forms, costs, nodes) = dictionary().connections, program.literals.kana
            found, features = np.empty((1, LEFT_OVER + 1), np.int32), len(program.features)
            self.find_suspects = find_suspects.bind(links, words.rows, *tokens, found)
            self.find_candidates = (  # `int()` is 0
                find_candidates.bind(links, words, nodes, costs, *tokens, found) if forms else int
            )
            self.scan_patterns = scan_patterns.bind(
                program.patterns, entries, work, *tokens, NO_RUNS, features, KEPT
            )
            self.words, self.entries = words, entries
        self.size = len(vocabulary.morphemes)


class LoneMatcher:
    """Not for a file with measures, nor for a turn with an error."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._program = program = matcher.program
        self._slot_facts = frozenset(program.slots.rows[:, SLOT_FACT].tolist())
        blank = blank_analysis([" " * _SHORT_LINE])
        self._analysis = analysis = blank._replace(data=blank.data.copy())
        self._line = analysis.data.data
        self._find_paths = find_paths.bind(dictionary(), new_lattice(), analysis)
        self._tokens = Ragged(analysis.offsets, np.empty(len(analysis.path), np.int32))
        self._ids = self._tokens.values.data

        # Each level's facts are read from one of these and written to the next.
        room = program.facts + len(program.logic.triggered) + 1
        levels = program.logic.levels
        buffers = [Ragged(int32([0, 0]), np.empty(room, np.int32)) for _ in range(2)]
        stages = [buffers[level % 2] for level in range(levels + 1)]
        self._first, self._facts = stages[0], [each.data for each in stages[-2]]
        self._work = matcher.scanner.work._replace(facts=self._first.values)
        self._table = table = dialogue_table([""], None)
        seen, time = np.zeros((TURN_LIST + 1, program.facts), np.int64), np.ones(1, np.int64)
        self._rule, self._label = rule, label = int32([0]), int32([0])
        self._steps: list[Callable[[], object]] = [
            evaluate_rules.bind(
                program.logic, level, table, 0, *facts, seen, NO_TIMES, time, *out, rule
            )
            for level, (facts, out) in enumerate(pairwise(stages), 1)
        ]
        scores = np.empty((1, len(program.labels) * program.weighted))
        self._scores = scores.ravel().data
        if program.weighted:
            weights = program.weights, program.dense_weights
            self._steps.append(weigh.bind(*weights, stages[-1], scores, label, rule))

    def classify(self, turn: Turn | str, now: datetime | None) -> Result:
        matcher, program = self._matcher, self._program
        with LOCK:
            vocabulary = current_vocabulary()
            scan = self._scan(turn, vocabulary)
            if program.fields and not isinstance(turn, str):
                self._add_fields(turn)
            if matcher.needs_speakers:
                self._table[0, SPEAKER] = speaker_id(
                    None if isinstance(turn, str) else turn.speaker
                )
            for step in self._steps:
                step()
            rule = self._rule.item()
            label = self._label.item() if program.weighted else matcher.rule_labels.item(rule)
            offsets, values = self._facts
            facts, charts = values[: offsets[1]], []
            if self._slot_facts and not self._slot_facts.isdisjoint(facts):
                charts.append(SlotChart.of(scan or self._as_scan(vocabulary), 0))
            batch = LoneUtterance(
                matcher, turn, facts.tobytes(), self._scores.tobytes(), charts, now
            )
        return Result(matcher.label_or_none[label], matcher.name_or_none[rule], batch, 0)

    def _scan(self, turn: Turn | str, vocabulary: Vocabulary) -> Scan | None:
        """Writes the facts of the patterns. Only a line that needs the scanner gets a `Scan`."""
        if not self._is_analysed(turn):
            return self._scan_fully(encode([turn]))
        vocabulary.number_words(self._analysis, self._tokens.values)
        calls = vocabulary.derived.get(self)
        if not calls:
            calls = vocabulary.derived[self] = _Calls(self._matcher.scanner.entry_table(vocabulary))
        if calls.size != len(vocabulary.morphemes):
            calls.update(self._program, self._tokens, self._work, vocabulary)
        if calls.find_suspects():
            read = self._copy_tokens()
            if (mended := repair_rows(read, vocabulary)) is not read:
                return self._scan_fully(TokenBatch(*mended, vocabulary))
        has_runs = self._program.regexes and self._matcher.scanner.regexes.may_match(
            vocabulary, self._ids[: self._tokens.offsets.item(1)]
        )
        if has_runs or calls.find_candidates() or not calls.scan_patterns():
            return self._scan_fully(TokenBatch(*self._copy_tokens(), vocabulary))
        self._first.offsets[1] = self._work.rows.item(1, FIRST_FACT)
        return None

    def _is_analysed(self, turn: Turn | str) -> bool:
        """Only a short, readable text is."""
        if not isinstance(turn, str):
            if is_annotated(turn):
                return False
            turn = turn.text
        if len(turn) > _SHORT_LINE:
            return False
        try:
            line = prepare(turn).encode() + b"\0"
            self._line[: len(line)] = line
        except ValueError:  # it has no UTF-8, or too much
            return False
        jit.expect(len(turn) + 1)
        return self._find_paths()

    def _copy_tokens(self) -> Ragged:
        offsets, ids = self._tokens
        return Ragged(offsets.copy(), ids[: offsets.item(1)].copy())

    def _scan_fully(self, tokens: TokenBatch) -> Scan:
        (scan,) = self._matcher.scanner.scan(tokens)
        count = self._first.offsets[1] = scan.work.rows.item(1, FIRST_FACT)
        self._first.values[:count] = scan.work.facts[:count]
        return scan

    def _as_scan(self, vocabulary: Vocabulary) -> Scan:
        table = self._matcher.scanner.entry_table(vocabulary)
        return Scan(self._work, 1, table, TokenBatch(*self._copy_tokens(), vocabulary), 0)

    def _add_fields(self, turn: Turn) -> None:
        faults: dict[int, Diagnostic] = {}
        offsets, facts = self._first
        for _, fact in field_facts(self._program, [turn], faults):
            facts[offsets[1]] = fact
            offsets[1] += 1
        if faults:
            raise UtteranceError(faults)
