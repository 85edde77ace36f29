"""One build on one machine, read on demand."""
