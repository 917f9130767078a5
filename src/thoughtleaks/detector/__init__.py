"""Bytes in, spans out. Nothing in this package does I/O or can decode a blob."""
