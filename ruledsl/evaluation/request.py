"""Refusing a request before the long work starts. Light to import, for the command line."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ruledsl.core.diagnostics import Span, fault
from ruledsl.induce.methods import choose_method

TABLES = ("scores", "labels", "confusions", "rules", "occupancy", "predictions")


def check_request(
    methods: Sequence[str],
    *,
    segments: bool,
    use: str | Path | None,
    max_rules: int | None,
    unigrams: bool,
) -> None:
    if not methods and (use is not None or max_rules is not None or unigrams):
        message = "--use, --max-rules and --unigrams are options for learning"
        raise fault("bad-option", message, hint="add --method")
    for method in methods:
        # The ablation is the paper's method's alone, and other methods may stand beside it.
        ablated = unigrams and (method == "paper" or "paper" not in methods)
        choose_method(method, segments=segments, max_rules=max_rules, unigrams=ablated)


def require_page_path(path: Path, inputs: Iterable[Path]) -> None:
    """A page may replace an earlier page, but never data or rules."""
    from ruledsl.induce.learned import require_writable

    place, hint = Span(str(path)), "name another file, such as report.html"
    if path.is_dir():
        raise fault("bad-output", "this is a folder", place, hint)
    require_writable(path, force=True)
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise fault("bad-output", "the report would replace an input file", place, hint)
    # Also guards what came through a pipe, and a forgotten argument: `--html data.csv`.
    is_page = path.resolve().suffix.lower() in (".html", ".htm")
    if not path.is_file() or (not is_page and path.stat().st_size):
        raise fault("bad-output", "the report would replace a file that is no page", place, hint)
