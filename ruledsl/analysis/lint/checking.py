"""Everything that `ruledsl check` reports."""

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, read_for
from ruledsl.analysis.lint.data_warnings import find_data_warnings
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.core.diagnostics import Diagnostic, RuledslError
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions


def check(rules: RulesName, data: object = None) -> list[Diagnostic]:
    """A rule file's errors, or else its warnings: with `data`, those that the data shows too.

    `data` is a path, a `Dataset`, a DataFrame or an iterable of mappings.
    """
    return check_version(AnalysedFile(rules), data, DEFAULT_OPTIONS)


def check_version(version: AnalysedFile, data: object, options: ReadOptions) -> list[Diagnostic]:
    try:
        version.program  # noqa: B018
    except RuledslError as error:
        return list(error.diagnostics)
    found = find_warnings(version.linked)
    if data is not None:
        dead = {w.span for w in found if w.code in ("shadowed", "never-matches")}
        found += find_data_warnings(version, read_for([version], data, options), dead)
    return sorted(found, key=lambda warning: warning.span)
