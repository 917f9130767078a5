"""The hook files that `install` writes, and how they live beside those of a person or another tool."""
