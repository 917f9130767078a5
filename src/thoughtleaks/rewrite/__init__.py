"""Where a clean result goes: the disk, the index or commits."""
