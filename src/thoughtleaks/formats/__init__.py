"""Formats with a reader. Each gives its keys and values to `rows`, and writes back what `changes` holds."""
