"""Syntax tree to typed rules, with every name resolved."""
