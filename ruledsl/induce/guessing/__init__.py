"""More examples than the user gave: rows of a log, or reworded examples, with guessed labels."""
