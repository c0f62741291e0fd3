"""Learning weighted rule files: linear models over patterns that are found in the data."""
