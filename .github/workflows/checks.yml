# The project's own checks: what `nox` runs, and actionlint.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Lint and check types
        run: nox -s lint typecheck
      - name: Check the generated pages
        run: invoke docs --check
      - uses: docker://rhysd/actionlint:1.7.12

  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        session: [selftest, unit, frontend, smoke]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Run the session
        env:
          OPEN_WEBUI_LOG_DIR: server-logs
          SESSION: ${{ matrix.session }}
        run: nox -s "$SESSION"
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/report
        with:
          session: ${{ matrix.session }}
          name: ${{ matrix.session }}
