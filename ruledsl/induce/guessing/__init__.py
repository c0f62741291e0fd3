"""More examples than the user gave: rows of a log, with guessed labels."""
