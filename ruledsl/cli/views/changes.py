"""What `diff` found: changes by cause and a verdict for people, or records for programs."""

import json
from collections import Counter

from ruledsl.analysis.diff.changes import Answer, Change, Example
from ruledsl.analysis.diff.difference import Difference
from ruledsl.analysis.naming import shown, shown_slot
from ruledsl.cli.terminal import echo
from ruledsl.core.diagnostics import counted

COLOURS = {"fixed": "green", "broken": "red", "equivalent": "green", "unknown": "yellow"}


def print_changes(changes: list[Change], limit: int, with_files: bool) -> None:
    by_cause: dict[str, list[Change]] = {}
    for change in changes:
        by_cause.setdefault(change.cause, []).append(change)
    for cause, group in by_cause.items():
        echo(": ".join(filter(None, [cause, _tally(group)])), bold=True)
        for change in group[:limit]:
            old, new = (_answer(change.kind, side) for side in (change.old, change.new))
            echo(f"  {old} → {new}", fg="cyan")
            for example in sorted(change.examples, key=lambda e: e.gold is None)[:limit]:
                _print_example(change, example, with_files)
            _print_more(change.examples[limit:], "    ")
        _print_more(group[limit:], "  ")
        echo()


def _answer(kind: str, answer: Answer) -> str:
    if kind == "label":
        return f"{answer.label or 'no label'} ({answer.rule or 'no rule'})"
    if answer.label is None:
        return f"no {kind}"
    return f"{kind} {answer.label}" + (f" ({answer.rule})" if answer.rule else "")


def _print_more(rest: list[Change] | list[Example], indent: str) -> None:
    if rest:
        echo(f"{indent}and {len(rest):,} more (--all shows them)", dim=True)


def _print_example(change: Change, example: Example, with_file: bool) -> None:
    effect = change.effect(example)
    for row, turn in enumerate(example.turns):
        text = shown(turn) if turn.speaker is None else f"{turn.speaker}: {shown(turn)}"
        text += "".join(f"  [{name}: {value}]" for name, value in turn.fields)
        if example.turns[1:]:
            text = f"{'>' if row == example.subject else ' '} {text}"
        if effect == "still wrong":
            text += f"  (labelled {example.gold})"
        if example.place.line:
            place = f"{example.place.file}:" if with_file else "line "
            text = f"{place}{example.place.line:<6} {f'{effect:<12}' if effect else ''}{text}"
        echo(f"    {text}", fg=COLOURS.get(effect or ""))
    if change.kind == "slot":
        old, new = (
            ", ".join(f"{slot.name} {shown_slot(slot.text, slot.value)}" for slot in slots)
            for slots in (example.old_slots, example.new_slots)
        )
        echo(f"      {old or 'nothing'} → {new or 'nothing'}")


def _tally(changes: list[Change]) -> str:
    """How many rows of data, and to what effect. Empty for witnesses."""
    labels_last = sorted(changes, key=lambda change: change.kind == "label")
    by_row = {
        (e.place, e.turns): c.effect(e) for c in labels_last for e in c.examples if e.place.line
    }
    effects = Counter(by_row.values())
    if not effects:
        return ""
    known = [f"{effects[e]:,} {e}" for e in ("fixed", "broken", "still wrong") if effects[e]]
    if known and effects[None]:
        known.append(f"{effects[None]:,} {'unlabelled' if _only_labels(changes) else 'other'}")
    return counted(effects.total(), "utterance") + (f" ({', '.join(known)})" if known else "")


def _only_labels(changes: list[Change]) -> bool:
    return all(change.kind == "label" for change in changes)


def print_verdict(difference: Difference, rows: int | None, annotated: bool) -> None:
    """`annotated` says that either file has tags, topics or slots."""
    noun = "answer" if annotated else "label"
    verdict, changes, doubt = difference
    tally = _tally(changes)
    if rows is not None and not tally:
        echo(f"No {noun} changes in the {counted(rows, 'utterance')} of the data.")
    if tally:
        detail = f"the {noun} changes on {tally}, out of {rows:,}"
    elif changes:
        detail = f"{counted(len(changes), 'change')}, each shown by running both files"
        detail += "; there may be more" if doubt else ""
    else:
        detail = (
            doubt
            or f"every utterance gets the same {'answers' if annotated else noun} from both files"
        )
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
                fields.update({"fields": dict(turn.fields)} if turn.fields else {})
            old, new = change.old._asdict(), change.new._asdict()
            if change.kind == "slot":
                old["slots"] = [slot._asdict() for slot in example.old_slots]
                new["slots"] = [slot._asdict() for slot in example.new_slots]
            record = {
                **turns[example.subject],
                "before": turns[: example.subject],
                "after": turns[example.subject + 1 :],
                "file": example.place.file or None,
                "line": example.place.line or None,
                "kind": change.kind,
                "old": old,
                "new": new,
                "cause": change.cause,
                "gold": example.gold,
                "effect": change.effect(example),
            }
            print(json.dumps(record, ensure_ascii=False))
    print(json.dumps({"verdict": difference.verdict, "doubt": difference.doubt}))
