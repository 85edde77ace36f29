"""Looser patterns, for a log that no other signature knows."""
