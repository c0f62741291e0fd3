"""What a learned file must not quote: names, addresses, long numbers, and what could be one."""

from ruledsl.induce.privacy.finder import Private, find_private, private_speakers

__all__ = ["Private", "find_private", "private_speakers"]
