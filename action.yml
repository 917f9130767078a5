name: thoughtleaks
description: Find models' encrypted reasoning in a checkout or in a pull request's commits.

inputs:
  scan:
    description: "`checkout` for the files, or `commits` for the commits of a pull request, a merge group or a push (needs `fetch-depth: 0`)."
    default: checkout
  args:
    description: More options for the command, separated by spaces, such as `--strict`.
    default: ""
  sarif:
    description: A file to write a SARIF report to, besides the annotations.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      # Inputs reach the script as variables, so that none of them is ever read as code.
      env:
        SCAN: ${{ inputs.scan }}
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        PUSHED_REF: ${{ github.ref }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        case "$SCAN" in
          checkout) command=(scan) ;;
          commits)
            command=(history "$HEAD")
            is_here() { git cat-file -e "$1^{commit}" 2>/dev/null; }
            # A new branch has no base, and a forced push one that is gone. Then the default branch is the base.
            if ! is_here "$BASE" && [ "$PUSHED_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
              BASE="refs/remotes/origin/$DEFAULT_BRANCH"
            fi
            if is_here "$BASE"; then command+=("^$BASE"); fi ;;
          *) echo "::error::The input 'scan' must be checkout or commits."; exit 2 ;;
        esac
        read -r -d '' -a options <<<"$ARGS" || true
        command+=(${options[@]+"${options[@]}"})

        # -I keeps Python from importing anything from the checkout.
        venv="$RUNNER_TEMP/thoughtleaks"
        python3 -I -m venv "$venv"
        if [ -d "$venv/Scripts" ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        "$python" -I -m pip install -q "$GITHUB_ACTION_PATH"

        if [ -n "$SARIF" ]; then
          "$python" -I -m thoughtleaks "${command[@]}" --format sarif --output "$SARIF" || test -s "$SARIF"
        fi
        "$python" -I -m thoughtleaks "${command[@]}" --format github
