"""The rules that a server runs: the latest version of a file that compiled and passed its tests."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.testing import run_tests
from ruledsl.batch.records import Field, answer_fields
from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.ir.sources import SUFFIX
from ruledsl.runtime.rules import Rules

# An edit is read once it has stood for this long, so that a file is not caught half written.
POLL_SECONDS = 0.25
MOST_ERRORS_SHOWN = 20

log = logging.getLogger("uvicorn.error")

Stamps = dict[Path, tuple[int, int, int] | None]


class Deployment(NamedTuple):
    rules: Rules
    version: str
    loaded_at: str
    fields: dict[tuple[bool, bool], dict[str, Field]]  # by whether segmenting, and tracing


class Refusal(NamedTuple):
    refused_at: str
    errors: list[str]


class LiveRules:
    """A request reads `current` once, so it is answered by one version throughout."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.refusal: Refusal | None = None
        self._paths = {Path(name)} if Path(name).is_file() else set()
        self._stamps: Stamps = {}
        self.current = self._load()

    @contextmanager
    def watching(self) -> Iterator[None]:
        stopped = Event()
        thread = Thread(target=self._watch, args=(stopped,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _watch(self, stopped: Event) -> None:
        # Polling also sees files that are swapped by a link or lie on a network disk.
        previous = self._stamps
        while not stopped.wait(POLL_SECONDS):
            stamps = _stamps(self._paths)
            if stamps == previous and stamps != self._stamps:
                self.reload()
            previous = stamps

    def reload(self) -> None:
        try:
            loaded = self._load()
        except (RuledslError, OSError, MemoryError) as error:
            errors = str(error).splitlines()[:MOST_ERRORS_SHOWN]
            self.refusal = Refusal(_timestamp(), errors)
            log.error(
                "Kept version %s, because of the edit's errors: see /health", self.current.version
            )
            return
        self.refusal = None
        if loaded.version != self.current.version:
            self.current = loaded
            log.info("Now running version %s of %s", loaded.version, self.name)

    def _load(self) -> Deployment:
        # Stamps are taken before reading, so an edit that is made meanwhile is read next time.
        self._stamps = _stamps(self._paths)
        if Path(self.name) in self._paths and not Path(self.name).is_file():
            raise fault("no-such-file", "the file is gone", Span(self.name))
        file = AnalysedFile(self.name)
        own = [each for each in file.linked.files.values() if each.folder and not each.shipped]
        self._paths |= {each.folder / Path(each.name).name for each in own if each.folder}
        rules = file.program
        if not rules.statement_names:
            raise fault("no-rules", "this file has no rules", Span(file.source.name))
        if failures := [outcome.failure for outcome in run_tests(file).outcomes if outcome.failure]:
            raise RuledslError(failures, rules.sources)
        version = sha256("\0".join(rules.sources.values()).encode()).hexdigest()[:12]
        modes = [(segments, trace) for segments in (False, True) for trace in (False, True)]
        fields = {mode: answer_fields(rules, *mode) for mode in modes}
        rules.classify("はい")  # builds the rules' tables, which some request would wait for
        return Deployment(rules, version, _timestamp(), fields)


def _stamps(paths: Iterable[Path]) -> Stamps:
    """Of these files, and of the rule files beside them, since a `use` may come to find one."""
    stamps: Stamps = {}
    for path in {*paths, *(other for each in paths for other in each.parent.glob(f"*{SUFFIX}"))}:
        try:
            status = path.stat()
            stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            stamps[path] = None
    return stamps


def _timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
