"""From edits to a command, quoted, in the form of the way of building."""
