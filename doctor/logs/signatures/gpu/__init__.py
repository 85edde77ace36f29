"""Faults of a GPU build: the toolkit, cuDNN, NCCL, the driver, architectures and features that are off."""
