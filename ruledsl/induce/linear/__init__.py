"""The linear model that `maxent` writes out, and that `list` imitates."""
