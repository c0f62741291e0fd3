"""What every layer shares: diagnostics, turns, dialogues, arrays and files."""
