"""The learning methods, and which options go with which."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ruledsl.core.diagnostics import did_you_mean, fault

if TYPE_CHECKING:
    from ruledsl.corpus.datasets import Answer


class Method(NamedTuple):
    """`module` has `induce(task) -> RuleFile`, and is imported only when it is chosen.

    It returns a draft for `finishing`. A weighted draft must keep to `task.max_rules` itself.
    """

    name: str
    module: str
    reads_words: bool  # by default; the others read the paper's features


FOR_LABELS = {
    "list": Method("list", "decision_list.learner", reads_words=True),
    "paper": Method("paper", "paper.learner", reads_words=False),
    "c45": Method("c45", "c45.learner", reads_words=False),
    "maxent": Method("maxent", "maxent.learner", reads_words=True),
}
FOR_SEGMENTS = {**FOR_LABELS, "paper": Method("paper", "ogura", reads_words=True)}
METHODS = tuple(FOR_LABELS)


def choose_method(
    name: str | None, *, segments: bool, max_rules: int | None = None, unigrams: bool = False
) -> Method:
    if name is None:
        name = "maxent" if segments else "list"
    if name not in METHODS:
        hint = did_you_mean(str(name), METHODS) or f"the methods are {', '.join(METHODS)}"
        raise fault("unknown-method", f"there is no method {name!r}", hint=hint)
    if unigrams and (name != "paper" or segments):
        message = "--unigrams is an ablation of the paper's method for labels"
        raise fault("bad-option", message, hint="use it with --method paper, without --segments")
    if max_rules is not None and max_rules < 1:
        raise fault("bad-option", f"--max-rules must be at least 1, not {max_rules}")
    return (FOR_SEGMENTS if segments else FOR_LABELS)[name]


def check_label_options(
    *, segments: bool, fallback: object = None, unlabelled: object = None, teacher: object = None
) -> None:
    given = {"--fallback": fallback, "--unlabelled": unlabelled, "--teacher": teacher}
    for option, value in given.items():
        if segments and value is not None:
            raise fault("bad-option", f"{option} is for labels", hint="leave out --segments")
    if fallback is not None and not (isinstance(fallback, str) and fallback.strip()):
        hint = "name one, such as other"
        raise fault("bad-option", f"--fallback needs a label, not {fallback!r}", hint=hint)


def check_annotation_options(
    method: str | None,
    *,
    segments: bool,
    tags: bool,
    slots: bool,
    extend: object,
    use: object,
    **for_labels: object,
) -> None:
    """`for_labels` are further options of `learn`, with None for one that is not given."""
    if extend is not None and use is not None:
        raise _clash("--extend", "--use")
    unfit = [f"--{name}" for name, value in for_labels.items() if value is not None]
    unfit += ["--segments"] * segments + [f"--method {method}"] * (method not in (None, "list"))
    if unfit and (tags or slots):
        raise _clash("--tags" if tags else "--slots", unfit[0])


def _clash(first: str, second: str) -> Exception:
    return fault("bad-option", f"{first} does not go with {second}", hint=f"leave out {second}")


def needed_answers(*, segments: bool, tags: bool, slots: bool) -> Answer | tuple[Answer, ...]:
    """The columns that the data must have."""
    if tags and slots:
        return "tags", "slots"
    return "tags" if tags else "slots" if slots else "boundary" if segments else "label"
