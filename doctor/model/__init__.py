"""The records that all layers share, and the declared finding types."""
