"""Which rule a value is under: first by itself, and then by what the whole file shows."""
