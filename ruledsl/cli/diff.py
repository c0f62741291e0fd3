"""`ruledsl diff`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ruledsl.cli import options, terminal
from ruledsl.cli.terminal import echo
from ruledsl.corpus.options import ReadOptions
from ruledsl.diagnostics import counted

if TYPE_CHECKING:
    from ruledsl.analysis.changes import Change, Example
    from ruledsl.analysis.difference import Difference

SHOWN = 5  # changes of one cause, and examples of one change
COLOURS = {"fixed": "green", "broken": "red", "equivalent": "green", "unknown": "yellow"}


@click.command(
    epilog=options.examples(
        "ruledsl diff old.rules new.rules",
        "ruledsl diff old.rules new.rules labelled.csv",
        "ruledsl diff fig2 my.rules --exit-code",
    )
)
@click.argument("old", type=options.RULES)
@click.argument("new", type=options.RULES)
@click.argument("data", type=options.DATA, required=False)
@click.option(
    "--all", "everything", is_flag=True, help=f"Show every example, not the first {SHOWN}."
)
@click.option("--exit-code", is_flag=True, help="Exit with 1 unless the files are equivalent.")
@click.option("--steps", type=click.IntRange(1), metavar="N", help="The search's budget.")
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "jsonl"]),
    default="table",
    help="For people (the default), or one changed utterance a line and then the verdict.",
)
@options.reading_options
def command(
    old: str,
    new: str,
    data: Path | None,
    everything: bool,
    exit_code: bool,
    steps: int | None,
    output: str,
    reading: ReadOptions,
) -> None:
    """Show what an edit to a rule file changes.

    With DATA, lists the utterances whose label changes, by cause. Without, derives an
    utterance for each change from the rules. The verdict is equivalent, different or unknown.
    """
    from ruledsl.analysis.difference import STEPS, diff_versions
    from ruledsl.analysis.version import Version, read_for

    versions = Version(old), Version(new)
    dataset = None if data is None else read_for(versions, data, reading)
    with terminal.progress() as advance:
        advance("Comparing")
        difference = diff_versions(*versions, dataset, steps or STEPS)
    if output == "jsonl":
        _print_records(difference)
    else:
        _print_changes(difference.changes, sys.maxsize if everything else SHOWN)
        _print_verdict(difference, None if dataset is None else len(dataset))
    if exit_code and difference.verdict != "equivalent":
        raise SystemExit(1)


def _print_changes(changes: list[Change], limit: int) -> None:
    by_cause: dict[str, list[Change]] = {}
    for change in changes:
        by_cause.setdefault(change.cause, []).append(change)
    for cause, group in by_cause.items():
        echo(": ".join(filter(None, [cause, _tally(group)])), bold=True)
        for change in group[:limit]:
            old, new = (
                f"{side.label or 'no label'} ({side.rule or 'no rule'})"
                for side in (change.old, change.new)
            )
            echo(f"  {old} → {new}", fg="cyan")
            for example in sorted(change.examples, key=lambda e: e.gold is None)[:limit]:
                _print_example(change, example)
            _print_more(change.examples[limit:], "    ")
        _print_more(group[limit:], "  ")
        echo()


def _print_more(rest: list[Change] | list[Example], indent: str) -> None:
    if rest:
        echo(f"{indent}and {len(rest):,} more (--all shows them)", dim=True)


def _print_example(change: Change, example: Example) -> None:
    from ruledsl.analysis.naming import shown

    effect = change.effect(example)
    for row, turn in enumerate(example.turns):
        text = shown(turn) if turn.speaker is None else f"{turn.speaker}: {shown(turn)}"
        if example.turns[1:]:
            text = f"{'>' if row == example.subject else ' '} {text}"
        if effect == "still wrong":
            text += f"  (labelled {example.gold})"
        if example.place.line:
            text = f"line {example.place.line:<6} {f'{effect:<12}' if effect else ''}{text}"
        echo(f"    {text}", fg=COLOURS.get(effect or ""))


def _tally(changes: list[Change]) -> str:
    """How many rows of data, and to what effect. Empty for witnesses."""
    effects = Counter(c.effect(e) for c in changes for e in c.examples if e.place.line)
    if not effects:
        return ""
    known = [f"{effects[e]:,} {e}" for e in ("fixed", "broken", "still wrong") if effects[e]]
    if known and effects[None]:
        known.append(f"{effects[None]:,} unlabelled")
    return counted(effects.total(), "utterance") + (f" ({', '.join(known)})" if known else "")


def _print_verdict(difference: Difference, rows: int | None) -> None:
    verdict, changes, doubt = difference
    tally = _tally(changes)
    if rows is not None and not tally:
        echo(f"No label changes in the {counted(rows, 'utterance')} of the data.")
    if tally:
        detail = f"the label changes on {tally}, out of {rows:,}"
    elif changes:
        detail = f"{counted(len(changes), 'change')}, each shown by running both files"
        detail += "; there may be more" if doubt else ""
    else:
        detail = doubt or "every utterance gets the same label from both files"
    echo(f"{verdict}: {detail}", bold=True, fg=COLOURS.get(verdict))


def _print_records(difference: Difference) -> None:
    for change in difference.changes:
        for example in change.examples:
            turns: list[dict[str, object]] = [
                {"text": turn.text} if turn.features is None else {"features": turn.features}
                for turn in example.turns
            ]
            for fields, turn in zip(turns, example.turns, strict=True):
                fields.update({} if turn.speaker is None else {"speaker": turn.speaker})
            record = {
                **turns[example.subject],
                "before": turns[: example.subject],
                "after": turns[example.subject + 1 :],
                "line": example.place.line or None,
                "old": change.old._asdict(),
                "new": change.new._asdict(),
                "cause": change.cause,
                "gold": example.gold,
                "effect": change.effect(example),
            }
            print(json.dumps(record, ensure_ascii=False))
    print(json.dumps({"verdict": difference.verdict, "doubt": difference.doubt}))
