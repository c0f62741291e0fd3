"""Refusing a request before the long work starts. Light to import, for the command line."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.induce.methods import check_annotation_options, check_label_options, choose_method

Task = Literal["labels", "segments", "tags", "slots"]

LABELLING_TABLES = ("scores", "labels", "confusions", "rules", "occupancy", "predictions")
ANNOTATING_TABLES = ("scores", "names", "errors", "rules", "predictions")
TABLES = tuple(dict.fromkeys(LABELLING_TABLES + ANNOTATING_TABLES))


def choose_tasks(*, segments: bool, tags: bool, slots: bool) -> tuple[Task, ...]:
    """Only tags and slots go together."""
    if segments and (tags or slots):
        message = "--segments does not go with --tags or --slots"
        raise fault("bad-option", message, hint="score them in separate runs")
    asked: dict[Task, bool] = {"segments": segments, "tags": tags, "slots": slots}
    return tuple(task for task, wanted in asked.items() if wanted) or ("labels",)


def is_annotating(tasks: Sequence[Task]) -> bool:
    return tasks[0] in ("tags", "slots")


def require_table(name: str, tasks: Sequence[Task]) -> None:
    tables = ANNOTATING_TABLES if is_annotating(tasks) else LABELLING_TABLES
    if name not in tables:
        hint = did_you_mean(name, tables) or f"the tables are {', '.join(tables)}"
        message = f"there is no table {name!r} for {' and '.join(tasks)}"
        raise fault("unknown-table", message, hint=hint)


def learners(
    methods: Iterable[str], tasks: Sequence[Task], options: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """The arguments of `learn` for each method, by the name that it is scored under.

    `options` are any of `learn`'s own. None, False and () stand for one that is not given.
    """
    given = {
        name: value
        for name, value in options.items()
        if value is not False and not (isinstance(value, tuple | None) and not value)
    }
    methods = list(methods)
    if given and not methods:
        option = "--" + next(iter(given)).replace("_", "-")
        raise fault("bad-option", f"{option} is an option for learning", hint="add --method")
    found = {}
    for method in methods:
        own: dict[str, Any] = {task: True for task in tasks if task != "labels"}
        own |= given | {"method": method}
        # The ablation is the paper's method's alone, and other methods may stand beside it.
        if method != "paper" and "paper" in methods:
            own.pop("unigrams", None)
        ablated, most = own.get("unigrams", False), own.get("max_rules")
        choose_method(method, segments="segments" in tasks, max_rules=most, unigrams=ablated)
        others = {name: own.get(name) for name in ("fallback", "unlabelled", "teacher")}
        segments, tags, slots = (name in tasks for name in ("segments", "tags", "slots"))
        check_label_options(segments=segments, **others)
        others["use"] = own.get("use")
        check_annotation_options(
            method, segments=segments, tags=tags, slots=slots, extend=own.get("extend"), **others
        )
        found[f"{method} --unigrams" if ablated else method] = own
    return found


def require_report_path(
    path: Path, inputs: Iterable[Path], suffixes: Sequence[str] = (".html", ".htm")
) -> None:
    """A report may replace an earlier one, which has one of `suffixes`, but never data or rules."""
    from ruledsl.induce.learned import require_writable

    place, hint = Span(str(path)), f"name another file, such as report{suffixes[0]}"
    if path.is_dir():
        raise fault("bad-output", "this is a folder", place, hint)
    require_writable(path, force=True)
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise fault("bad-output", "the report would replace an input file", place, hint)
    # Also guards what came through a pipe, and a forgotten argument: `--html data.csv`.
    is_report = path.resolve().suffix.lower() in suffixes
    if not path.is_file() or (not is_report and path.stat().st_size):
        raise fault("bad-output", "the report would replace another kind of file", place, hint)
