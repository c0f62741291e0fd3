"""The inner loops. See `ruledsl.jit` for what they may do."""
