"""The HTTP server, which `ruledsl serve` starts."""
