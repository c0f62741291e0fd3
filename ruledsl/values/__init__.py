"""The arithmetic behind `(use values)`. The patterns are in values.rules."""
