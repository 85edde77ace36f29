"""Scripts for working on cmake-doctor. They are not installed."""
