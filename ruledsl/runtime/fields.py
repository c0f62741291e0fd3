"""The facts that a row's other columns add."""

from collections.abc import Sequence
from functools import lru_cache

from ruledsl.compiler.program import Program
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.fields import NOW, parse_now
from ruledsl.core.text import fold
from ruledsl.core.turn import Turn

_folded = lru_cache(maxsize=4096)(fold)


def field_facts(
    program: Program, turns: Sequence[Turn | str], faults: dict[int, Diagnostic]
) -> list[tuple[int, int]]:
    """Each with its row. A `now` that slots cannot read is added to `faults`."""
    found = []
    for row, turn in enumerate(turns):
        for name, value in () if isinstance(turn, str) else dict(turn.fields).items():
            if facts_by_value := program.fields.get(name):
                found += [(row, fact) for fact in facts_by_value.get(_folded(value), ())]
            if name == NOW and value and program.value_classes:
                try:
                    parse_now(value)
                except ValueError as error:
                    faults[row] = Diagnostic("bad-now", str(error))
    return found
