"""Decides what rules can match, from the rules alone."""
