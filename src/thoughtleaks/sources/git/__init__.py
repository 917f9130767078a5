"""The index, the history and a push, read by running git."""
