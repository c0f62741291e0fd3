"""The one matcher: utterances in, arrays of decisions out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.core.dialogue import IS_BAD, OPENS_DIALOGUE, dialogue_table
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.nodes import Analysis
from ruledsl.features.tokens import ONLY_TEXT, TokenBatch, encode
from ruledsl.runtime.charts import KeptTokens
from ruledsl.runtime.explain import Chart, Explainer
from ruledsl.runtime.fields import field_facts
from ruledsl.runtime.kernels.buffers import FULL
from ruledsl.runtime.kernels.evaluate import TURN_LIST, add_weights, evaluate_rules, weigh
from ruledsl.runtime.measures import add_measures, terms_of
from ruledsl.runtime.scanner import CHUNK_ROWS, PatternScanner
from ruledsl.runtime.slots import SlotChart, SlotFiller

NO_TIMES = np.empty(0, np.int64)


def softmax(scores: Array) -> Array:
    """Each row's sums of weights, as probabilities."""
    odds: Array = np.exp((scores - scores.max(axis=1, keepdims=True)) * p.WEIGHT_UNIT)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Scanned(NamedTuple):
    """What is known of some rows before any clause is looked at."""

    turns: Sequence[Turn | str]
    table: Array
    facts: Ragged
    slot_charts: list[SlotChart]


class Decisions(NamedTuple):
    """By row. -1 stands for no rule and no label."""

    rule: Array
    label: Array  # indexes into the labels
    hits: Ragged  # every rule that matches, in no order
    facts: Ragged
    program: p.Program

    @property
    def probabilities(self) -> Array:
        """Of each label, for a weighted file."""
        scores = np.zeros((len(self.rule), len(self.program.labels)))
        add_weights(self.program.weights, self.program.dense_weights, self.hits, scores)
        return softmax(scores)

    def rows(self, start: int, stop: int) -> "Decisions":
        rule, label, hits, facts, program = self
        rows = slice(start, stop)
        return Decisions(
            rule[rows], label[rows], hits.rows(start, stop), facts.rows(start, stop), program
        )


class Matcher:
    def __init__(self, program: p.Program) -> None:
        self.program = program
        self.scanner = PatternScanner(program)
        self.explainer = Explainer(program)
        self.slot_filler = SlotFiller(program)
        # Index -1 finds the None.
        self.label_or_none = [*program.labels, None]
        self.name_or_none = [
            *program.rule_names,
            *(each.name for each in program.annotations),
            None,
        ]
        self.annotations_by_fact: dict[int, list[int]] = {}
        for number, annotation in enumerate(program.annotations, len(program.rule_names)):
            self.annotations_by_fact.setdefault(annotation.fact, []).append(number)
        self.rule_labels = int32([*program.rule_labels, -1])
        self.needs_speakers = program.context.is_used or bool(program.speakers)
        self._seen = np.zeros((TURN_LIST + 1, program.facts), np.int64)
        self._time = np.ones(1, np.int64)

    def __reduce__(self) -> tuple[type["Matcher"], tuple[p.Program]]:
        return Matcher, (self.program,)

    def scan(
        self,
        turns: Sequence[Turn | str],
        starts: Sequence[int] | Array | None,
        tokens: TokenBatch | None = None,
        tolerant: bool = False,
        ahead: Iterator[tuple[int, Analysis | None]] | None = None,
        kept: KeptTokens | None = None,
        charted: bool = False,
    ) -> Scanned:
        """If `tolerant`, an utterance that is refused comes back as a turn with an `error`.

        `ahead` has the turns' chunks, from `read_ahead.analyses`. `kept` gains their tokens
        and, if `charted`, their charts.
        """
        program, scanner = self.program, self.explainer.scanner if charted else self.scanner
        faults: dict[int, Diagnostic] = {}
        rich = () if ONLY_TEXT.issuperset(map(type, turns)) else enumerate(turns)
        bad = [row for row, turn in rich if not isinstance(turn, str) and turn.error]
        readable = _blanked(turns, bad)
        from_fields = field_facts(program, readable, faults) if program.fields else None
        parts, terms, charts = [], [], []
        done = 0
        while done < len(turns):
            size, analysis = next(ahead) if ahead and not bad else (CHUNK_ROWS, None)
            rows = range(done, min(done + size, len(turns)))
            try:
                with LOCK:
                    chunk = readable[done : rows.stop]
                    encoded = tokens.rows(done, rows.stop) if tokens else encode(chunk, analysis)
                    if kept is not None:
                        kept.add(done, encoded)
                    for scan in scanner.scan(encoded):
                        if charted and kept is not None:
                            own = readable[done : done + scan.rows]
                            kept.charts.append(Chart(self.explainer, own, scan, done))
                        parts.append(scan.copy_facts())
                        if program.measures:
                            terms.append(terms_of(scan, program.measures))
                        if len(program.slots.rows):
                            charts.append(SlotChart.of(scan, done))
                        done += scan.rows
            except UtteranceError as error:  # go on without those rows, to find all such faults
                faults |= error.moved(rows).faults
                readable, tokens, ahead = _blanked(readable, list(faults)), None, None
        if faults and not tolerant:
            raise UtteranceError(dict(sorted(faults.items())))
        table, facts = dialogue_table(turns, starts, self.needs_speakers), stack(parts)
        if terms:
            facts = add_measures(facts, program.measures, terms, table[:, OPENS_DIALOGUE])
        if from_fields:
            facts = facts.with_values(*int32(from_fields).T)
        if faults and kept:
            kept.clear()  # it may have morphemes for rows that are now bad
        if faults or bad:
            turns = [_with_error(turn, faults.get(row)) for row, turn in enumerate(turns)]
            table[[*bad, *faults], IS_BAD] = True
            facts = facts.where(table[facts.owners(), IS_BAD] == 0)
        return Scanned(turns, table, facts, charts)

    def weights_of(self, rule: int) -> dict[str, float]:
        offsets, labels, values = self.program.weights
        own = slice(offsets[rule], offsets[rule + 1])
        names = map(self.program.labels.__getitem__, labels[own].tolist())
        # Dividing by a whole number gives the weights as written, with no rounding.
        return dict(zip(names, (values[own] / round(1 / p.WEIGHT_UNIT)).tolist(), strict=True))

    def evaluate_rules(self, table: Array, facts: Ragged, settled: int = 0) -> Decisions:
        """The first `settled` rows are history: they come with all their facts, and get no rule."""
        program, count = self.program, len(table)
        rules = np.empty(count, np.int32)
        for level in range(1, program.logic.levels):
            facts = self._evaluate_level(level, table, facts, settled, rules)
        hits = self._evaluate_level(program.logic.levels, table, facts, settled, rules)
        if not program.weighted:
            return Decisions(rules, self.rule_labels.take(rules), hits, facts, program)
        labels, scores = np.empty(count, np.int32), np.empty((1, len(program.labels)))
        weigh(program.weights, program.dense_weights, hits, scores, labels, rules)
        return Decisions(rules, labels, hits, facts, program)

    def _evaluate_level(
        self, level: int, table: Array, facts: Ragged, settled: int, firsts: Array
    ) -> Ragged:
        logic = self.program.logic
        offsets = np.empty(len(table) + 1, np.int32)
        recurs = (
            np.empty(len(facts.values), np.int64)
            if self.program.context.lookahead != 0
            else NO_TIMES
        )
        room = 2 * len(facts.values) + 4 * len(table)
        while True:
            out = np.empty(room, np.int32)
            with LOCK:
                count = evaluate_rules(
                    logic,
                    level,
                    table,
                    settled,
                    *facts,
                    self._seen,
                    recurs,
                    self._time,
                    offsets,
                    out,
                    firsts,
                )
            if count != FULL:
                return Ragged(offsets, out[:count])
            room *= 4


def _blanked(turns: Sequence[Turn | str], rows: list[int]) -> Sequence[Turn | str]:
    if not rows:
        return turns
    blanked = list(turns)
    for row in rows:
        blanked[row] = ""
    return blanked


def _with_error(turn: Turn | str, fault: Diagnostic | None) -> Turn | str:
    if fault is None:
        return turn
    message = f"{fault.message} ({fault.hint})" if fault.hint else fault.message
    return (Turn(turn) if isinstance(turn, str) else turn)._replace(
        error=f"{fault.code}: {message}", refusal=fault
    )
