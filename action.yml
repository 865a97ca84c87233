name: stryker-agent-reporter
description: Mutation-test the lines that a pull request changes, then gate, annotate and comment.

inputs:
  since:
    description: The ref to compare with.
    default: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref || github.event.repository.default_branch) }}
  baseline:
    description: An agent.jsonl from the main branch. With it, only what is new fails.
    default: ""
  min-score:
    description: Fail on a score below this percentage, not on any survivor.
    default: ""
  advisory:
    description: Set to true to report without ever failing the job.
    default: "false"
  comment:
    description: Set to false to leave no comment on the pull request.
    default: "true"
  working-directory:
    description: The folder of the project, or the root of the workspace. Its packages must be installed.
    default: .
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The gate's exit code (0 pass, 1 fail, 2 unusable input, 3 not measured).
    value: ${{ steps.gate.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.15"
        update-environment: false # The project's tests may need another Python.
    - id: install
      name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home="$RUNNER_TEMP/stryker-agent-reporter"
        # In a container or on a self-hosted runner, this Python cannot find its own library unaided.
        library="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$home"
        "$home/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        mkdir -p "$home/path"
        cat > "$home/path/stryker-agent-reporter" <<END
        #!/usr/bin/env bash
        export LD_LIBRARY_PATH=$(printf %q "$library")\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}
        exec $(printf %q "$home/bin/stryker-agent-reporter") "\$@"
        END
        chmod +x "$home/path/stryker-agent-reporter"
        echo "$home/path" >> "$GITHUB_PATH"
    - id: gate
      name: Run and gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        MIN_SCORE: ${{ inputs.min-score }}
      run: |
        ran=0 code=0
        stryker-agent-reporter run --since "$SINCE" --baseline "$BASELINE" || ran=$?
        stryker-agent-reporter gate --since "$SINCE" --baseline "$BASELINE" \
          ${MIN_SCORE:+--min-score "$MIN_SCORE"} --format github || code=$?
        echo "exit-code=$((ran > 1 ? ran : code))" >> "$GITHUB_OUTPUT"
    # A step of its own, so that the tests never see the token.
    - name: Comment
      if: inputs.comment == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        MIN_SCORE: ${{ inputs.min-score }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        stryker-agent-reporter comment --since "$SINCE" --baseline "$BASELINE" \
          ${MIN_SCORE:+--min-score "$MIN_SCORE"} || echo "::warning::The comment could not be posted."
    - name: Verdict
      if: inputs.advisory != 'true'
      shell: bash
      env:
        CODE: ${{ steps.gate.outputs.exit-code }}
      run: exit "$CODE"
