"""What `diff` found: changes by cause and a verdict for people, or records for programs."""

import json
from collections import Counter

from ruledsl.analysis.diff.changes import Change, Example
from ruledsl.analysis.diff.difference import Difference
from ruledsl.analysis.naming import shown
from ruledsl.cli.terminal import echo
from ruledsl.core.diagnostics import counted

COLOURS = {"fixed": "green", "broken": "red", "equivalent": "green", "unknown": "yellow"}


def print_changes(changes: list[Change], limit: int) -> None:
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


def print_verdict(difference: Difference, rows: int | None) -> None:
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


def print_records(difference: Difference) -> None:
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
