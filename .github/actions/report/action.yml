name: Report
description: Write a session's failures to the job page, and upload its report, server logs and traces.

inputs:
  session:
    description: The nox session that ran.
    required: true
  name:
    description: A name for the artifacts that no other job of the run has.
    required: true

runs:
  using: composite
  steps:
    - uses: actions/upload-artifact@v6
      with:
        name: junit-${{ inputs.name }}
        path: reports/${{ inputs.session }}/junit.xml
        overwrite: true
    - uses: actions/upload-artifact@v6
      with:
        name: evidence-${{ inputs.name }}
        path: |
          server-logs/
          test-results/
        if-no-files-found: ignore
        overwrite: true
        retention-days: 14
    # The step that ran the tests decides the job. This one fails only if there is no page; a missing report is on it.
    - name: Write the job page
      shell: bash
      env:
        SESSION: ${{ inputs.session }}
      run: |
        mkdir -p "$RUNNER_TEMP/report"
        cp "reports/$SESSION/junit.xml" "$RUNNER_TEMP/report" || true
        invoke merge-reports "$RUNNER_TEMP/report" --partial || true
        cat reports/merged/summary.md >> "$GITHUB_STEP_SUMMARY"
