"""Labelling an input of any size, in order, in flat memory and on several cores."""
