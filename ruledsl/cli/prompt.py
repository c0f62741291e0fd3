"""Typing utterances at a terminal, with the rules read again whenever they have been edited."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from ruledsl.cli import terminal
from ruledsl.cli.output import Output
from ruledsl.cli.request import Request
from ruledsl.cli.streaming.answers import OpenDialogue
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.plain import PlainChunk
from ruledsl.corpus.reader import Survey
from ruledsl.diagnostics import RuledslError

PROMPT = "> "


class Conversation:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._question = request.question()
        self._output = Output(request.format)
        self._number = 1
        self._rows = Batch("")
        self._answered = 0
        # Decided once, so that every row has the same fields.
        self.has_speakers = request.segments or self._question.needs_speakers
        self._fields = ("dialogue", "speaker", "text") if self.has_speakers else ("text",)
        self._view = request.view(self._question, Columns(), self._sample(), Survey(self._fields))
        if request.format == "csv":
            self._output.write(self._view.header())

    def hear(self, line: str, number: int) -> None:
        self._reload()
        batch = PlainChunk("<stdin>", f"{line}\n", number, self._number, self.has_speakers).parse()
        terminal.report(batch.problems)
        self._rows = Batch.join([self._rows, batch])
        self._answer(last=not self._question.needs_dialogues)
        if self._answered < len(self._rows):
            terminal.note("The rules look ahead: go on, or end the dialogue with a blank line.")

    def end_dialogue(self) -> None:
        if self._rows:
            self._answer(last=True)
            self._number += 1

    def _answer(self, last: bool) -> None:
        """From the start, since the rules may have changed. Typed dialogues are short."""
        answers = OpenDialogue(self._question).feed(self._rows.turns, last)[self._answered :]
        rows = self._rows.take(range(self._answered, self._answered + len(answers)))
        self._output.write(self._view.format(rows, answers))
        self._answered += len(answers)
        if last:
            self._rows, self._answered = Batch(""), 0

    def _reload(self) -> None:
        try:
            question = self._request.question()
        except RuledslError as error:
            terminal.report(error.diagnostics, error.sources)
            terminal.note("Still using the rules as they were before this edit.")
            return
        if question.rules.sources != self._question.rules.sources:
            terminal.note(f"Reloaded {self._request.rules}")
            self._question = question
            self._view = self._request.view(
                question, Columns(), self._sample(), Survey(self._fields)
            )

    def _sample(self) -> Batch:
        return Batch("", [dict.fromkeys(self._fields)])


def prompt(request: Request) -> None:
    conversation = Conversation(request)
    if conversation.has_speakers:
        terminal.note("Type `speaker: utterance`. A blank line ends the dialogue, Ctrl-D quits.")
    else:
        terminal.note("Type an utterance. Ctrl-D quits.")
    for number, line in enumerate(_typed_lines(), 1):
        if line.strip():
            conversation.hear(line, number)
        else:
            conversation.end_dialogue()
    conversation.end_dialogue()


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
