"""Answers as output: tables and traces for people, JSONL and CSV for programs."""
