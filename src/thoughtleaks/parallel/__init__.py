"""The one way to use all cores."""
