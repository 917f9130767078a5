"""The parts of `thoughtleaks scrub` that touch the disk and the index. The scrubber makes the new bytes."""
