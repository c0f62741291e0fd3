"""Names for learned classes and statements, which must differ from those that a file has."""

from __future__ import annotations

import re
from itertools import count


class Names(set[str]):
    def new(self, wish: str) -> str:
        """`wish`, spelt so that it needs no quotes, and numbered if it is taken."""
        name = stem = re.sub(r"[^\w-]+", "-", wish)
        numbers = count(2)
        while name in self:
            name = f"{stem}-{next(numbers)}"
        self.add(name)
        return name
