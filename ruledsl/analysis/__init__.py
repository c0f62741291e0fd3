"""What a rule file can and does do: warnings, tests, coverage, explanations and differences."""
