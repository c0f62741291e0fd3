"""What a rule file does, with or without data: checks, tests, differences."""
