"""Everything that `ruledsl check` reports."""

from ruledsl.analysis.analysed_file import RulesName, analysed, read_for
from ruledsl.analysis.lint.data_warnings import find_data_warnings
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.analysis.queries import is_own
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions


def check(
    rules: RulesName, data: object = None, options: ReadOptions = DEFAULT_OPTIONS
) -> list[Diagnostic]:
    """A rule file's errors, or else its warnings: with `data`, those that the data shows too.

    `data` is a path, a `Dataset`, a DataFrame or an iterable of mappings.
    """
    file = analysed(rules)
    if file.resolved.errors:
        return file.resolved.errors
    found = find_warnings(file.resolved)
    if data is not None:
        dead = {w.span for w in found if w.code in ("shadowed", "never-matches")}
        from_data = find_data_warnings(file, read_for([file], data, options), dead)
        found += [each for each in from_data if is_own(file.resolved, each.span)]
    return sorted(found, key=lambda warning: warning.span)
