"""Durations, status codes, settings and the rule. Standard library only."""
