repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check
        language: python
        additional_dependencies: [ruff]
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format
        language: python
        additional_dependencies: [ruff]
        types: [python]
      # From the work tree, so that a change to the hook is tried on itself.
      - id: thoughtleaks
        name: thoughtleaks
        entry: env PYTHONPATH=src python -m thoughtleaks scan
        language: python
        additional_dependencies: [identify, pathspec, tomli, tqdm]
        require_serial: true
