"""Learning `tag` and `slot` statements."""
