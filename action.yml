name: lore review
description: Hold a pull request against the project's memory, and report in the job's summary.

inputs:
  base:
    description: The revision to compare with. By default, the pull request's base branch.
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
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install lore
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the pull request's files off Python's import path.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lore"
        "$RUNNER_TEMP/lore/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: review
      name: Review
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON_VIOLATION: ${{ inputs.fail-on-violation }}
        FAIL_ON_LOSS: ${{ inputs.fail-on-loss }}
      run: |
        lore="$RUNNER_TEMP/lore/bin/lore"
        report="$RUNNER_TEMP/lore-review.md"
        sarif="$RUNNER_TEMP/lore.sarif"
        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        if [ -z "$base" ]; then
          echo "::error title=lore::This is no pull request, so the input 'base' is needed."
          exit 1
        fi
        status=0
        loss=""
        if [ "${FAIL_ON_LOSS:-}" = true ]; then loss=--fail-on-loss; fi
        "$lore" review $loss --format markdown -- "$base" >"$report" || status=$?
        if [ ! -s "$report" ]; then
          echo "::error title=lore::lore could not review. Does the checkout have fetch-depth 0?"
          exit 1
        fi
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        # The review has decided. These two only give its findings other forms.
        "$lore" check --base="$base" --format github 2>/dev/null || true
        "$lore" check --base="$base" --format sarif >"$sarif" 2>/dev/null || true
        printf 'report=%s\nsarif=%s\n' "$report" "$sarif" >>"$GITHUB_OUTPUT"
        if head -n 1 "$report" | grep -q 'a squash would lose guidance'; then
          echo "::error title=lore::A squash would lose guidance. See the job's summary."
          exit 1
        fi
        if [ "$status" != 0 ] && [ "$FAIL_ON_VIOLATION" != false ]; then
          echo "::error title=lore::The change fails the project's checks. See the job's summary."
          exit 1
        fi
