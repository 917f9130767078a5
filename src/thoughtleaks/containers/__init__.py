"""Wrappers that a file or a recorder put around text: one module each, named in `kinds`."""
