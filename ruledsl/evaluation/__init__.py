"""Scores of rule files and of learning methods."""
