"""Text to morphemes: the only code that knows MeCab."""
