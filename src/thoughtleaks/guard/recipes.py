"""What to add where another tool manages the hooks. docs/hooks.md gives the same lines."""

from __future__ import annotations

from .hook_scripts import COMMIT_CHECK, PUSH_CHECK

FOR_HOOK_FILES = f"""\
To pre-commit and pre-merge-commit:

  thoughtleaks {COMMIT_CHECK} || exit

To pre-push, before anything else:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {PUSH_CHECK} || exit

Give the same input to a later command that reads it, as Git LFS does:

  printf '%s\\n' "$refs" | git lfs pre-push "$@"
"""

FOR_LEFTHOOK = f"""\
To lefthook.yml:

  skip_lfs: true
  pre-commit:
    commands:
      thoughtleaks:
        run: thoughtleaks {COMMIT_CHECK}
  pre-merge-commit:
    commands:
      thoughtleaks:
        run: thoughtleaks {COMMIT_CHECK}
  pre-push:
    scripts:
      thoughtleaks.sh:
        runner: sh
        use_stdin: true

To .lefthook/pre-push/thoughtleaks.sh, with the last line only if the repository uses Git LFS:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {PUSH_CHECK} || exit
  printf '%s\\n' "$refs" | git lfs pre-push "$@"

Then run `lefthook install`.
"""

# Not indented, so that it can be pasted as it is.
FOR_JUJUTSU = """\
mkdir -p ~/.local/bin
cat > ~/.local/bin/git-with-hooks <<'END'
#!/bin/sh
for word; do shift; [ "$word" = --no-verify ] || set -- "$@" "$word"; done
exec git "$@"
END
chmod +x ~/.local/bin/git-with-hooks
jj config set --user git.executable-path ~/.local/bin/git-with-hooks
"""
