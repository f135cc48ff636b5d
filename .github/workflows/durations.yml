# Commits fresh durations after a green, dispatched run of regression.yml on main. See docs/ci.md.
name: durations

on:
  workflow_run:
    workflows: [regression]
    types: [completed]
    branches: [main]

permissions: {}

concurrency: durations

defaults:
  run:
    shell: bash

jobs:
  # This installs Open WebUI to collect the tests, and reads reports that a target could have written.
  fold:
    if: github.event.workflow_run.event == 'workflow_dispatch' && github.event.workflow_run.conclusion == 'success'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: junit-*
          path: ${{ runner.temp }}/shards
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Fold the reports
        run: invoke durations "$RUNNER_TEMP/shards"
      - uses: actions/upload-artifact@v6
        with:
          name: durations
          path: durations/*.json
          if-no-files-found: error
          overwrite: true

  # The one job that may write. It runs only jq and git, and takes nothing from the other but numbers by name.
  commit:
    needs: fold
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: main
      - uses: actions/download-artifact@v7
        with:
          name: durations
          path: ${{ runner.temp }}/durations
      - name: Commit the durations
        run: |
          mkdir -p durations
          for name in {integration,e2e}{,-postgres-redis}.json; do
            fresh="$RUNNER_TEMP/durations/$name"
            if [ -f "$fresh" ]; then
              jq --exit-status --slurp 'length == 1 and (.[0] | type == "object" and all(type == "number"))' "$fresh"
              cp "$fresh" "durations/$name"
            fi
          done
          git add durations
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit --message 'Renew the durations'
            git push origin HEAD:main
          fi
