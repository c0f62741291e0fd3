"""From any method's draft to a file with counts, tests and names."""
