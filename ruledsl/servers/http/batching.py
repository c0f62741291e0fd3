"""When many requests arrive together, classifies them in one call, whose fixed cost they share."""

from asyncio import sleep
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.fields import NOW
from ruledsl.corpus.batch import Record
from ruledsl.runtime.inputs import TurnLike
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

FEW_TURNS = 12  # so many cost less one by one
MOST_TURNS = 64  # in one call. More saves little, and delays the first of them


def now_for(rules: Rules) -> str | None:
    return datetime.now().isoformat(timespec="seconds") if NOW in rules.fields else None


@dataclass(slots=True)
class _Batch:
    rules: Rules
    turns: list[TurnLike]
    results: list[Result] | None = None  # empty if each turn must go alone


class Batcher:
    """For one event loop. It never waits for a request that has not arrived."""

    def __init__(self) -> None:
        self._open: _Batch | None = None

    async def classify(self, rules: Rules, record: Record) -> Result:
        turn: TurnLike = record["text"] if len(record) == 1 else record
        batch = self._open
        if batch is None or batch.rules is not rules or len(batch.turns) == MOST_TURNS:
            batch = self._open = _Batch(rules, [])
        row = len(batch.turns)
        batch.turns.append(turn)
        await sleep(0)  # every other request that has been read gets this far
        if batch.results is None:
            batch.results = []
            if self._open is batch:
                self._open = None
            if len(batch.turns) > FEW_TURNS:
                with suppress(RuledslError):  # alone, only the request at fault is refused
                    batch.results = rules.classify_many(batch.turns, now=now_for(rules))
        return batch.results[row] if batch.results else rules.classify(turn, now=now_for(rules))
