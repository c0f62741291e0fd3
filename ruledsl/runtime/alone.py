"""Decides one utterance with the matcher's kernels, in arrays that it reuses.

For so little text, the new arrays and the layers of a batch would cost as much as the work.
"""

from datetime import datetime
from functools import cached_property

import numpy as np

from ruledsl import jit
from ruledsl.compiler.program import KEPT, SLOT_FACT
from ruledsl.core.arrays import Array, Ragged, int32, ragged
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.core.dialogue import SPEAKER, dialogue_table, speaker_id
from ruledsl.core.text import prepare
from ruledsl.core.turn import Turn
from ruledsl.features.dictionary import dictionary
from ruledsl.features.given import is_annotated
from ruledsl.features.lattice import new_lattice
from ruledsl.features.mecab import LOCK
from ruledsl.features.nodes import Analysis, analyse_lines, blank_analysis
from ruledsl.features.repairs import find_suspects
from ruledsl.features.tokens import current_vocabulary, encode
from ruledsl.runtime.charts import KeptTokens
from ruledsl.runtime.decided import DecidedBatch
from ruledsl.runtime.fields import field_facts
from ruledsl.runtime.kernels.buffers import FIRST_FACT, Work
from ruledsl.runtime.kernels.evaluate import TURN_LIST, evaluate_rules, weigh
from ruledsl.runtime.kernels.guesses import LEFT_OVER, find_candidates
from ruledsl.runtime.kernels.scan import scan_patterns
from ruledsl.runtime.matcher import NO_TIMES, Decisions, Matcher
from ruledsl.runtime.result import Result
from ruledsl.runtime.scanner import NO_RUNS
from ruledsl.runtime.slots import SlotChart

_SHORT_LINE = 1000  # bytes. In a longer one the fixed costs are small anyway


class LoneUtterance(DecidedBatch):
    """A batch of one. It makes arrays only if they are asked for."""

    tokens = KeptTokens()

    def __init__(
        self, matcher: Matcher, turn: Turn | str, facts: list[int], charts: list[SlotChart]
    ) -> None:
        self.matcher, self.turns, self._facts, self.slot_charts = matcher, (turn,), facts, charts
        if by_fact := matcher.annotations_by_fact:
            holding = [number for fact in by_fact.keys() & facts for number in by_fact[fact]]
            self.annotations = [sorted(holding)]
            if not charts:
                self.slots = {}

    def topic(self, row: int) -> str | None:
        return next(iter(self.names(row, "topic")), None)

    @cached_property
    def table(self) -> Array:  # type: ignore[override]
        return dialogue_table(self.turns, None)

    @cached_property
    def decisions(self) -> Decisions:  # type: ignore[override]
        return self.matcher.evaluate_rules(self.table, ragged([self._facts]))


class LoneMatcher:
    """Not for a file with measures, nor for a turn with an error."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._program = program = matcher.program
        self._slot_facts = frozenset(program.slots.rows[:, SLOT_FACT].tolist())
        self._needs_scanner = bool(program.regexes or self._slot_facts)
        blank = blank_analysis([" " * _SHORT_LINE])
        self._analysis, self._lattice = blank._replace(data=blank.data.copy()), new_lattice()
        self._line = self._analysis.data.data
        self._found = np.empty((1, LEFT_OVER + 1), np.int32)  # a suspect, or a candidate
        self._table = dialogue_table([""], None)
        self._seen, self._clock = np.zeros((TURN_LIST + 1, program.facts), np.int64), 0
        room = program.facts + len(program.logic.triggered) + 1
        self._outputs = [Ragged(int32([0, 0]), np.empty(room, np.int32)) for _ in range(2)]
        self._offsets, self._label, self._rule = int32([0, 0]), int32([0]), int32([0])
        self._scores = np.empty((1, len(program.labels)))

    def classify(self, turn: Turn | str, now: datetime | None) -> Result:
        matcher, program, scan = self._matcher, self._program, None
        with LOCK:
            analysis, work = self._analysed(turn), matcher.scanner.work
            if self._needs_scanner or not (analysis and self._scanned_plainly(analysis, work)):
                (scan,) = matcher.scanner.scan(encode([turn], analysis))
                work = scan.work
            offsets, facts = self._offsets, work.facts
            offsets[1] = work.rows.item(1, FIRST_FACT)
            if program.fields and not isinstance(turn, str):
                offsets, facts = self._with_fields(turn, Ragged(offsets, facts))
            if matcher.needs_speakers:
                self._table[0, SPEAKER] = speaker_id(
                    None if isinstance(turn, str) else turn.speaker
                )
            label, rule, found = self._decide(offsets, facts)
            charts = (
                [SlotChart.of(scan, 0)] if scan and self._slot_facts.intersection(found) else []
            )
        batch = LoneUtterance(matcher, turn, found, charts)
        batch.now = now
        return Result(label, matcher.name_or_none[rule], batch, 0)

    def _analysed(self, turn: Turn | str) -> Analysis | None:
        """None for all but a short, readable text."""
        if not isinstance(turn, str):
            if is_annotated(turn):
                return None
            turn = turn.text
        if len(turn) > _SHORT_LINE:
            return None
        try:
            line = prepare(turn).encode() + b"\0"
            self._line[: len(line)] = line
        except ValueError:  # it has no UTF-8, or too much
            return None
        jit.expect(len(turn) + 1)
        return analyse_lines(self._analysis, self._lattice)

    def _scanned_plainly(self, analysis: Analysis, work: Work) -> bool:
        """Fills `work` as the scanner would, unless the line may need a repair or a guess."""
        program, found, vocabulary = self._program, self._found, current_vocabulary()
        offsets, ids = vocabulary.tokenise(analysis)
        size, words, entries = vocabulary.derived.get(self, (0, None, None))
        if size != len(vocabulary.morphemes):
            words, entries = (
                vocabulary.table(),
                self._matcher.scanner.entry_table(vocabulary).current(),
            )
            vocabulary.derived[self] = len(vocabulary.morphemes), words, entries
        links, (forms, costs, nodes) = dictionary().connections, program.literals.kana
        if find_suspects(links, words.rows, offsets, ids, found) or (
            forms and find_candidates(links, words, nodes, costs, offsets, ids, found)
        ):
            return False
        features = len(program.features)
        return (
            scan_patterns(program.patterns, entries, work, offsets, ids, NO_RUNS, features, KEPT)
            > 0
        )

    def _with_fields(self, turn: Turn, facts: Ragged) -> Ragged:
        faults: dict[int, Diagnostic] = {}
        added = [fact for _, fact in field_facts(self._program, [turn], faults)]
        if faults:
            raise UtteranceError(faults)
        return ragged([added + facts.row(0).tolist()]) if added else facts

    def _decide(self, offsets: Array, facts: Array) -> tuple[str | None, int, list[int]]:
        """The label, the rule, and the facts of all levels."""
        program, logic, rule = self._program, self._program.logic, self._rule
        table, seen, out = self._table, self._seen, Ragged(offsets, facts)
        for level in range(1, logic.levels + 1):
            (offsets, facts), out = out, self._outputs[level % 2]
            self._clock = clock = self._clock + 1
            evaluate_rules(
                logic, level, table, 0, offsets, facts, seen, NO_TIMES, clock, *out, rule
            )
        if program.weighted:
            weigh(program.weights, program.dense_weights, out, self._scores, self._label, rule)
            label = self._label.item()
        else:
            label = self._matcher.rule_labels.item(rule.item())
        return (
            self._matcher.label_or_none[label],
            rule.item(),
            facts.data[: offsets.item(1)].tolist(),
        )
