"""The config and the allowlist."""
