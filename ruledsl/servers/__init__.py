"""Programs that answer other programs."""
