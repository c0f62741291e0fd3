"""How well predicted tags or slots agree with gold ones."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

from ruledsl.core.dataset import GoldSlot
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

Outcome = Literal["right", "false", "missed"]


class Judgement(NamedTuple):
    """A tag or slot that the rules gave, or that they missed."""

    name: str
    outcome: Outcome
    statements: tuple[int, ...] = ()  # those that gave it
    start: int | None = None
    end: int | None = None
    value: object = None


class NameScore(NamedTuple):
    """Precision is None for a name that is never given, and recall for one never gold."""

    name: str
    precision: float | None
    recall: float | None
    f1: float | None
    right: int
    false: int
    missed: int
    wrong_values: int  # slots of the right span: each is also one false and one missed


@dataclass(frozen=True)
class AnnotationScores:
    precision: float | None  # these three pool all names
    recall: float | None
    f1: float | None
    macro_f1: float | None  # over the gold names
    exact: float  # the share of utterances with nothing false or missed
    names: list[NameScore] = field(repr=False)  # the commonest in the gold first


def tag_statements(rules: Rules, result: Result) -> dict[str, tuple[int, ...]]:
    """Each of the row's tags, with the statements that give it."""
    found: dict[str, tuple[int, ...]] = dict.fromkeys(result.tags, ())
    for number in result.annotations:
        if (annotation := rules.annotations[number - len(rules.names)]).kind == "tag":
            found[annotation.label] += (number,)
    return found


def judge_tags(gold: Iterable[str], given: Mapping[str, tuple[int, ...]]) -> list[Judgement]:
    wanted = dict.fromkeys(gold)
    return [
        *(Judgement(name, "right" if name in wanted else "false", given[name]) for name in given),
        *(Judgement(name, "missed") for name in wanted if name not in given),
    ]


def judge_slots(gold: Iterable[GoldSlot], result: Result) -> list[Judgement]:
    """A slot is right with the gold's name and exact span, and its value if the gold has one."""
    wanted = {(slot.name, slot.start, slot.end): slot.value for slot in gold}
    judgements = []
    for slot, statement in zip(result.slots, result.slot_statements, strict=True):
        key = slot.name, slot.start, slot.end
        outcome: Outcome = "false"
        if key in wanted and wanted[key] in (None, slot.value):
            outcome = "right"
            del wanted[key]
        judgements.append(Judgement(slot.name, outcome, (statement,), *key[1:], slot.value))
    judgements += [
        Judgement(name, "missed", (), start, end, value)
        for (name, start, end), value in wanted.items()
    ]
    return sorted(judgements, key=lambda judgement: judgement.start or 0)


def score_annotations(rows: Iterable[list[Judgement]]) -> AnnotationScores:
    """`rows` has the judgements of each scored utterance."""
    counts: dict[str, Counter[str]] = {}
    exact = []
    for judgements in rows:
        exact.append(all(each.outcome == "right" for each in judgements))
        missed = {(j.name, j.start, j.end) for j in judgements if j.outcome == "missed"}
        for name, outcome, _, start, end, _ in judgements:
            own = counts.setdefault(name, Counter())
            own[outcome] += 1
            own["wrong_values"] += outcome == "false" and (name, start, end) in missed
    names = [_score(name, own) for name, own in sorted(counts.items())]
    names.sort(key=lambda score: -(score.right + score.missed))
    pooled = _score("", sum(counts.values(), Counter()))
    gold_f1 = [score.f1 or 0 for score in names if score.recall is not None]
    macro_f1 = fmean(gold_f1) if gold_f1 else None
    return AnnotationScores(*pooled[1:4], macro_f1, fmean(exact), names)


def _score(name: str, counts: Counter[str]) -> NameScore:
    right, false, missed = counts["right"], counts["false"], counts["missed"]
    given, wanted = right + false, right + missed
    return NameScore(
        name,
        right / given if given else None,
        right / wanted if wanted else None,
        2 * right / (given + wanted) if given + wanted else None,
        *(right, false, missed, counts["wrong_values"]),
    )
