"""Installs the hooks and the filter, and checks that git would reach them."""
