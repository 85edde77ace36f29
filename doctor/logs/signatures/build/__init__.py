"""Faults of any build: CMake, sources, dependencies, linking and Windows."""
