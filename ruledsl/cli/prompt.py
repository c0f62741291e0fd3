"""Typing utterances at a terminal, with the rules read again whenever they have been edited."""

import sys
from collections.abc import Iterator
from datetime import datetime

from ruledsl.batch.labeller import Labeller, OpenDialogue, refusals
from ruledsl.cli import terminal
from ruledsl.cli.output import Output
from ruledsl.cli.request import Request
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.plain import PlainChunk
from ruledsl.corpus.reader import Survey

PROMPT = "> "


class Session:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._output = Output(request.format)
        self._number = 1
        self._rows = Batch("")
        self._answered = 0
        self._header = b""
        self._has_speakers = False
        self._use(request.labeller())

    def answer_line(self, line: str, number: int) -> None:
        self._reload()
        batch = PlainChunk("<stdin>", f"{line}\n", number, self._number, self._has_speakers).parse()
        terminal.report(batch.problems)
        self._rows = Batch.join([self._rows, batch])
        self._answer(last=not self._labeller.needs_dialogues)
        if self._answered < len(self._rows):
            terminal.note("The rules look ahead: go on, or end the dialogue with a blank line.")

    def end_dialogue(self) -> None:
        if self._rows:
            self._answer(last=True)
            self._number += 1

    def _answer(self, last: bool) -> None:
        """From the start, since the rules may have changed. Typed dialogues are short."""
        labeller = self._labeller._replace(now=self._request.now or datetime.now())
        answers = OpenDialogue(labeller).feed(self._rows.turns, last)[self._answered :]
        rows = self._rows.take(range(self._answered, self._answered + len(answers)))
        terminal.report(refusals(rows, answers))
        self._output.write(self._view.format(rows, answers))
        self._answered += len(answers)
        if last:
            self._rows, self._answered = Batch(""), 0

    def _reload(self) -> None:
        try:
            labeller = self._request.labeller()
        except RuledslError as error:
            terminal.report(error.diagnostics, error.sources)
            terminal.note("Still using the rules as they were before this edit.")
            return
        if labeller.rules.sources != self._labeller.rules.sources:
            terminal.note(f"Reloaded {self._request.rules}")
            self._use(labeller)

    def _use(self, labeller: Labeller) -> None:
        self._labeller = labeller
        if labeller.expects_speakers and not self._has_speakers:
            self._has_speakers = True
            terminal.note("Type `speaker: utterance`. A blank line ends the dialogue.")
        fields = ("dialogue", "speaker", "text") if self._has_speakers else ("text",)
        sample = Batch("", [dict.fromkeys(fields)])
        self._view = self._request.view(labeller, Columns(), sample, Survey(fields))
        if self._request.format == "csv" and self._view.header() != self._header:
            self._header = self._view.header()
            self._output.write(self._header)


def prompt(request: Request) -> None:
    session = Session(request)
    end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
    terminal.note(f"Each line is answered by the rules as last saved. Press {end} to quit.")
    for number, line in enumerate(_typed_lines(), 1):
        if line.strip():
            session.answer_line(line, number)
        else:
            session.end_dialogue()
    session.end_dialogue()


def _typed_lines() -> Iterator[str]:
    if sys.platform != "win32":
        import readline  # noqa: F401  (importing it gives `input` line editing and history)

    try:
        while True:
            if sys.stdout.isatty():
                yield input(PROMPT)
            else:  # `input` would write its prompt among the results
                print(PROMPT, end="", file=sys.stderr, flush=True)
                yield input()
    except EOFError:
        return
    finally:
        print(file=sys.stderr)
