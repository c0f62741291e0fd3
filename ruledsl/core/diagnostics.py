"""The one way to report a fault, in rules or data, to a terminal, a script or an editor."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize


class Span(NamedTuple):
    """Lines and columns count from 1, in characters; 0 is unknown. The end is exclusive."""

    file: str
    line: int = 0
    column: int = 0
    end_line: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self[:3] if part)


NOWHERE = Span("")


class Diagnostic(NamedTuple):
    code: str
    message: str
    span: Span = NOWHERE
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"
    related: tuple[tuple[Span, str], ...] = ()

    def __str__(self) -> str:
        place = f"{self.span}: " if str(self.span) else ""
        hint = f" ({self.hint})" if self.hint else ""
        return f"{place}{self.severity}[{self.code}]: {self.message}{hint}"


class RuledslError(Exception):
    """Faults in rules or data. `sources` has the text of the files that they point into."""

    def __init__(
        self, diagnostics: Iterable[Diagnostic], sources: dict[str, str] | None = None
    ) -> None:
        self.diagnostics = tuple(diagnostics)
        self.sources = sources or {}
        super().__init__(self.diagnostics, self.sources)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class UtteranceError(RuledslError):
    """Utterances that cannot be read. `faults` has the cause for each, by its row in the batch."""

    def __init__(self, faults: dict[int, Diagnostic]) -> None:
        super().__init__(f._replace(span=Span("utterance", row + 1)) for row, f in faults.items())
        self.faults = faults
        self.args = (faults,)  # for pickling

    def moved(self, rows: Sequence[int]) -> "UtteranceError":
        """The same faults, in the larger batch whose `rows` this one was."""
        return UtteranceError({rows[row]: fault for row, fault in self.faults.items()})

    def placed(self, span_of_row: Callable[[int], Span]) -> list[Diagnostic]:
        return [fault._replace(span=span_of_row(row)) for row, fault in self.faults.items()]


def fault(code: str, message: str, span: Span = NOWHERE, hint: str | None = None) -> RuledslError:
    return RuledslError([Diagnostic(code, message, span, hint)])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    known = list(known)
    # Width and case are the likeliest slips: ＯＫ述語 is nearer to OK述語 than to 禁止述語.
    plain, *others = (normalize("NFKC", word).casefold() for word in (name, *known))
    close = get_close_matches(plain, others, n=1, cutoff=0.5)
    return f"did you mean {known[others.index(close[0])]}?" if close else None
