name: sanlog
description: Triage sanitizer logs, annotate the findings, and fail on those that are yours.
branding:
  icon: filter
  color: red

inputs:
  logs:
    description: Log files, folders or archives, one on each line.
    required: true
  baseline:
    description: A result.json of an earlier run. Only findings that it lacks can fail.
  fail-on:
    description: The verdicts that fail the step, with commas between, or `none`.
  directory:
    description: Where to write result.json, result.sarif, junit.xml and report.html.
    default: sanlog-results

outputs:
  status:
    description: 0 if nothing fails the gate, 1 if something does, 2 if sanlog could not do its job.
    value: ${{ steps.triage.outputs.status }}

runs:
  using: composite
  steps:
    - name: Install sanlog
      shell: bash
      run: |
        if ! command -v sanlog; then
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/sanlog"
          echo "$RUNNER_TEMP/sanlog/bin" >> "$GITHUB_PATH"
        fi

    - name: Triage
      id: triage
      shell: bash
      # Through the environment, so that no input is read as shell code.
      env:
        LOGS: ${{ inputs.logs }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        DIRECTORY: ${{ inputs.directory }}
      run: |
        logs=()
        while read -r log; do
          if [ -n "$log" ]; then logs+=("$log"); fi
        done <<< "$LOGS"
        if [ "${#logs[@]}" = 0 ]; then
          echo "::error::The input 'logs' names no log."
          exit 2
        fi

        mkdir -p -- "$DIRECTORY"
        annotations=$(mktemp)
        summary=$(mktemp)
        status=0
        sanlog triage ${BASELINE:+"--baseline=$BASELINE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
          --report "json=$DIRECTORY/result.json" --report "sarif=$DIRECTORY/result.sarif" \
          --report "junit=$DIRECTORY/junit.xml" --report "html=$DIRECTORY/report.html" \
          --report "github=$annotations" --report "markdown=$summary" \
          -- "${logs[@]}" || status=$?

        sed -n '/^::/p' "$annotations"
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        rm "$annotations" "$summary"
        echo "status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
