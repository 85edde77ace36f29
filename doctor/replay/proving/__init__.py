"""Proof that a command works: the diagnosis of its result, and some of its files compiled and linked."""
