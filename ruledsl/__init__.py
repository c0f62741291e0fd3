"""Label utterances and cut dialogues into topics, with rules that people can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ruledsl.version import __version__ as __version__

if TYPE_CHECKING:
    from ruledsl.analysis.checking import check as check
    from ruledsl.analysis.difference import diff as diff
    from ruledsl.analysis.testing import run_tests as run_tests
    from ruledsl.corpus.datasets import read_dataset as read_dataset
    from ruledsl.diagnostics import Diagnostic as Diagnostic
    from ruledsl.diagnostics import RuledslError as RuledslError
    from ruledsl.evaluation.evaluate import evaluate as evaluate
    from ruledsl.induce.estimator import RuleClassifier as RuleClassifier
    from ruledsl.induce.learn import learn as learn
    from ruledsl.runtime.explain import Match as Match
    from ruledsl.runtime.result import Result as Result
    from ruledsl.runtime.rules import Rules as Rules
    from ruledsl.runtime.rules import load as load
    from ruledsl.runtime.stream import DialogueStream as DialogueStream
    from ruledsl.turn import Turn as Turn

# Each name is imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "learn": "induce.learn",
    "RuleClassifier": "induce.estimator",
    "evaluate": "evaluation.evaluate",
    "check": "analysis.checking",
    "run_tests": "analysis.testing",
    "diff": "analysis.difference",
    "read_dataset": "corpus.datasets",
    "DialogueStream": "runtime.stream",
    "Diagnostic": "diagnostics",
    "Match": "runtime.explain",
    "Result": "runtime.result",
    "RuledslError": "diagnostics",
    "Rules": "runtime.rules",
    "Turn": "turn",
    "load": "runtime.rules",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ruledsl' has no attribute {name!r}")
    return getattr(import_module(f"ruledsl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
