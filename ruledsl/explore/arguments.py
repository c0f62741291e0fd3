"""What the Python functions take as rules and as data."""

import os
from typing import Any, Protocol, runtime_checkable

from ruledsl.core.diagnostics import Span, fault
from ruledsl.runtime.rules import Rules, load


@runtime_checkable
class HasRules(Protocol):
    """Such as a draft."""

    @property
    def rules(self) -> Rules: ...


AnyRules = Rules | HasRules | str | os.PathLike[str]


def as_rules(rules: AnyRules) -> Rules:
    if isinstance(rules, str | os.PathLike):
        return load(rules)
    found = rules.rules if isinstance(rules, HasRules) else rules
    if not isinstance(found, Rules):
        kind = type(rules).__name__
        raise TypeError(f"rules must be a path, a Rules object or a draft, not {kind}")
    return found


def as_data(data: Any) -> Any:
    """A pandas Series holds utterances. The strings of a list are paths, so a typo is an error."""
    if hasattr(data, "to_frame") and not hasattr(data, "columns"):
        return data.to_frame("text")
    is_strings = isinstance(data, list | tuple) and all(isinstance(each, str) for each in data)
    if is_strings and data and not any(each == "-" or os.path.lexists(each) for each in data):
        hint = 'a list of strings names files; give utterances as [{"text": …}, …] or as a Series'
        raise fault("unreadable-file", "No such file or directory", Span(data[0]), hint)
    return data
