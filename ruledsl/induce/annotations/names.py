"""Names for learned classes and statements, which must differ from those that a file has."""

from __future__ import annotations

import re
from itertools import count

from ruledsl.induce.task import Task
from ruledsl.ir.linker import link
from ruledsl.ir.sources import Source


class Names(set[str]):
    @staticmethod
    def of_classes(task: Task) -> Names:
        return Names(link(Source("<learned>", "", task.folder), task.file_of(())).definitions)

    def new(self, wish: str) -> str:
        """`wish`, spelt so that it needs no quotes, and numbered if it is taken."""
        name = stem = re.sub(r"[^\w-]+", "-", wish)
        numbers = count(2)
        while name in self:
            name = f"{stem}-{next(numbers)}"
        self.add(name)
        return name
