"""More examples than the user gave: rows of a log, or suggested words, with guessed labels."""
