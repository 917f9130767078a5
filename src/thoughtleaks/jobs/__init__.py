"""Scans many things at once: files, the index, or a history."""
