name: lore review
description: Hold a pull request against the project's memory, and report in the job's summary.

inputs:
  base:
    description: The revision to compare with. By default, where the pull request, merge group or push began.
    default: ""
  fail-on-violation:
    description: Set to false to report without failing the job.
    default: "true"
  fail-on-loss:
    description: Set to true to fail the job if a title-only squash would lose lasting guidance.
    default: "false"
  python-version:
    description: The Python that runs lore, 3.11 or later.
    default: "3.12"

outputs:
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.review.outputs.report }}
  sarif:
    description: The path of the violations, in SARIF.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install lore
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the pull request's files off Python's import path.
      run: |
        # Without `update-environment`, a container or a self-hosted runner cannot find libpython.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lore"
        "$RUNNER_TEMP/lore/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: review
      name: Review
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        CHANGE: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        FAIL_ON_VIOLATION: ${{ inputs.fail-on-violation }}
        FAIL_ON_LOSS: ${{ inputs.fail-on-loss }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        lore="$RUNNER_TEMP/lore/bin/lore"
        report="$RUNNER_TEMP/lore-review.md"
        sarif="$RUNNER_TEMP/lore.sarif"
        fail() { echo "::error title=lore::$1"; exit 1; }
        exists() { git rev-parse --quiet --verify --end-of-options "$1^{commit}" >/dev/null; }

        # pull_request_target checks out the default branch, where there is nothing to review.
        if [ -n "${CHANGE:-}" ] && ! git merge-base --is-ancestor "$CHANGE" HEAD 2>/dev/null; then
          fail "The checkout lacks the change. Run on 'pull_request', and give actions/checkout 'fetch-depth: 0'."
        fi
        base="${BASE:-${GROUP_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}}"
        if [ "${GITHUB_EVENT_NAME:-}" = push ]; then
          if [ -z "$base" ] && exists "$BEFORE"; then base="$BEFORE"; fi
          if [ "${GITHUB_REF:-}" = "refs/heads/$DEFAULT_BRANCH" ]; then
            # These commits have landed, so no squash can lose them.
            FAIL_ON_LOSS=false
          elif [ -z "$base" ] && [ -n "$DEFAULT_BRANCH" ]; then
            # The branch is new, or a forced push dropped its earlier commit.
            base="origin/$DEFAULT_BRANCH"
          fi
        fi
        if [ -z "$base" ]; then
          fail "This event names no commit that the checkout has. Set 'fetch-depth: 0', or the input 'base'."
        fi
        if ! exists "$base" && exists "origin/$base"; then base="origin/$base"; fi
        status=0
        flags=(--format markdown)
        if [ "${FAIL_ON_LOSS:-}" = true ]; then flags+=(--fail-on-loss); fi
        "$lore" review "${flags[@]}" -- "$base" >"$report" || status=$?
        if [ ! -s "$report" ]; then
          fail "lore could not review, for the reason above. It needs a checkout with 'fetch-depth: 0'."
        fi
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        # The review has decided. These two only give its findings other forms.
        "$lore" review --format github -- "$base" 2>/dev/null || true
        "$lore" review --format sarif -- "$base" >"$sarif" 2>/dev/null || true
        printf 'report=%s\nsarif=%s\n' "$report" "$sarif" >>"$GITHUB_OUTPUT"
        if head -n 1 "$report" | grep -q 'a squash would lose guidance'; then
          fail "A squash would lose guidance. See the job's summary."
        fi
        if [ "$status" != 0 ] && [ "$FAIL_ON_VIOLATION" != false ]; then
          fail "The change fails the project's checks. See the job's summary."
        fi
