"""Faults of a run that people mistake for the build's."""
