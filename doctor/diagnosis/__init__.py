"""Runs the rules, groups their findings, and makes the table."""
