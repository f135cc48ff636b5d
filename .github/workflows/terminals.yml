# The terminal tests, on a chosen release of Open Terminal. See docs/ci.md.
name: terminals

on:
  workflow_dispatch:
    inputs:
      version:
        description: The release of Open Terminal. The default is the pinned one.
        type: string
      target:
        description: The Open WebUI to test, as a release or as <git url>@<ref>. The default is the pinned release.
        type: string
      orchestrator-image:
        description: An image of the Terminals orchestrator. Without one, the stand-in runs.
        type: string
      full:
        description: Also build and test the image with Chromium, a desktop and notebook kernels.
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  VERSION: ${{ inputs.version }}
  OWUI_TEST_TARGET: ${{ inputs.target }}
  OPEN_WEBUI_LOG_DIR: server-logs

jobs:
  terminals:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        session: [integration, integration-postgres-redis, e2e, e2e-postgres-redis]
    env:
      TERMINALS_SERVICE_IMAGE: ${{ inputs.orchestrator-image }}
      OWUI_TEST_REQUIRE_TERMINALS: ${{ inputs.orchestrator-image && '1' || '0' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Build Open Terminal's image
        run: invoke build-images --engine docker --version "$VERSION" | sed -n 's/^export //p' >> "$GITHUB_ENV"
      # Tests that go past the orchestrator, and the stand-in, start the program and not the image.
      - name: Install the same release as a program
        run: |
          uv venv "$RUNNER_TEMP/open-terminal"
          uv pip install --python "$RUNNER_TEMP/open-terminal" "open-terminal==${OPEN_TERMINAL_IMAGE##*:}"
          echo "OPEN_TERMINAL_BIN=$RUNNER_TEMP/open-terminal/bin/open-terminal" >> "$GITHUB_ENV"
      - name: Pull the orchestrator
        if: inputs.orchestrator-image
        run: |
          read -r image <<< "$TERMINALS_SERVICE_IMAGE"
          docker pull -- "$image"
      - name: Run the terminal tests
        env:
          SESSION: ${{ matrix.session }}
        run: nox -s "$SESSION" -- -m terminal
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/report
        with:
          session: ${{ matrix.session }}
          name: ${{ matrix.session }}

  full-image:
    if: inputs.full
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      OWUI_TEST_REQUIRE_FULL_TERMINAL: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Build the full image
        run: invoke build-images --engine docker --full --version "$VERSION" | sed -n 's/^export //p' >> "$GITHUB_ENV"
      - name: Run the tests of the full image
        run: nox -s integration -- terminals -m full_terminal
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/report
        with:
          session: integration
          name: full-image
