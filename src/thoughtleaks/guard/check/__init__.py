"""`install --check`. It reads hooks and never runs them, and what it cannot follow counts as open.

`tracing` lists the `steps` that git would take, with one reader for each kind of hook. `ways` gives the verdict.
"""
