"""Doubts about an input that do not stop the work, as Python warnings."""

import warnings

from ruledsl.core.diagnostics import Diagnostic, Span


class DataWarning(UserWarning):
    """Its one argument is a `Diagnostic`."""


def warn(code: str, message: str, span: Span, hint: str | None = None) -> None:
    warnings.warn(DataWarning(Diagnostic(code, message, span, hint, "warning")), stacklevel=2)
