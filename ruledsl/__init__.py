"""Label utterances and cut dialogues into topics, with rules that people can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ruledsl.core.version import __version__ as __version__

if TYPE_CHECKING:
    from ruledsl.analysis.diff.difference import diff as diff
    from ruledsl.analysis.lint.checking import check as check
    from ruledsl.analysis.testing import run_tests as run_tests
    from ruledsl.batch.files import label_file as label_file
    from ruledsl.core.diagnostics import Diagnostic as Diagnostic
    from ruledsl.core.diagnostics import RuledslError as RuledslError
    from ruledsl.core.turn import Turn as Turn
    from ruledsl.corpus.datasets import read_dataset as read_dataset
    from ruledsl.evaluation.evaluate import evaluate as evaluate
    from ruledsl.evaluation.marked_sample import evaluate_sample as evaluate_sample
    from ruledsl.explore.discover import discover as discover
    from ruledsl.explore.find import find as find
    from ruledsl.explore.report import report as report
    from ruledsl.explore.words import words as words
    from ruledsl.induce.estimator import RuleClassifier as RuleClassifier
    from ruledsl.induce.learn import learn as learn
    from ruledsl.runtime.explain import Match as Match
    from ruledsl.runtime.result import Result as Result
    from ruledsl.runtime.rules import Rules as Rules
    from ruledsl.runtime.rules import load as load
    from ruledsl.runtime.slots import Slot as Slot
    from ruledsl.runtime.stream import DialogueStream as DialogueStream
    from ruledsl.runtime.warmup import warm_up as warm_up

# Each name is imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "learn": "induce.learn",
    "RuleClassifier": "induce.estimator",
    "evaluate": "evaluation.evaluate",
    "evaluate_sample": "evaluation.marked_sample",
    "words": "explore.words",
    "find": "explore.find",
    "discover": "explore.discover",
    "report": "explore.report",
    "check": "analysis.lint.checking",
    "run_tests": "analysis.testing",
    "diff": "analysis.diff.difference",
    "label_file": "batch.files",
    "read_dataset": "corpus.datasets",
    "DialogueStream": "runtime.stream",
    "Diagnostic": "core.diagnostics",
    "Match": "runtime.explain",
    "Result": "runtime.result",
    "RuledslError": "core.diagnostics",
    "Rules": "runtime.rules",
    "Slot": "runtime.slots",
    "Turn": "core.turn",
    "warm_up": "runtime.warmup",
    "load": "runtime.rules",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ruledsl' has no attribute {name!r}")
    return getattr(import_module(f"ruledsl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
