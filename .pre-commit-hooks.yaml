# No `types: [text]`: it would drop UTF-16 logs, archives and SQLite files.
- id: thoughtleaks
  name: thoughtleaks
  description: Refuse a commit that holds a model's encrypted reasoning.
  entry: thoughtleaks scan
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: thoughtleaks-scrub
  name: thoughtleaks scrub
  description: Replace encrypted reasoning by placeholders.
  entry: thoughtleaks scrub
  language: python
  stages: [pre-commit, manual]
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

# `always_run`, because commits that add and then remove a blob change no file.
- id: thoughtleaks-push
  name: thoughtleaks push
  description: Refuse a push whose commits hold a model's encrypted reasoning.
  entry: thoughtleaks history --pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
