"""How each value class's phrase becomes a value."""

from collections.abc import Callable
from datetime import datetime

from ruledsl.values.phrase import Phrase, Value

READERS: dict[str, Callable[[Phrase, datetime | None], Value]] = {}
