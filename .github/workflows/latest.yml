# Compares the latest release of Open WebUI with the pinned one. See docs/ci.md.
name: latest

on:
  schedule:
    - cron: "23 4 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        name: Look up the latest release
        env:
          INPUT_VERSION: latest
        run: uv run --frozen python -m harness.workflows.shards.plan >> "$GITHUB_OUTPUT"
      - name: Compare it with the pinned one
        env:
          PINNED: ${{ steps.plan.outputs.pinned }}
          LATEST: ${{ steps.plan.outputs.version }}
          OPEN_WEBUI_LOG_DIR: server-logs
        run: |
          if [ "$PINNED" = "$LATEST" ]; then
            echo "Nothing was compared: the pinned release, $PINNED, is the latest." >> "$GITHUB_STEP_SUMMARY"
            exit
          fi
          status=0
          invoke compare "$PINNED" "$LATEST" || status=$?
          if [ -f reports/compare/summary.md ]; then cat reports/compare/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: comparison
          path: |
            reports/compare/
            server-logs/
            test-results/
          if-no-files-found: ignore
          overwrite: true
