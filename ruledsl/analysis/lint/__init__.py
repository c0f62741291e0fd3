"""The warnings of `ruledsl check`."""
