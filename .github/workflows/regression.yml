# Every suite on both back ends, in shards. See docs/ci.md.
name: regression

on:
  workflow_call:
    inputs:
      suite-repository:
        description: The repository of this workflow, as OWNER/NAME.
        type: string
        required: true
      suite-ref:
        description: The ref that the caller's `uses` names.
        type: string
        default: main
      repository:
        description: Open WebUI or a fork, as OWNER/NAME.
        type: string
      ref:
        description: A branch, tag or full commit id of that repository.
        type: string
      version:
        description: A release, or latest, in place of a repository. With neither, the pinned release.
        type: string
      corresponds-to:
        description: The release that a fork corresponds to, where its own number does not say.
        type: string
      shards:
        description: Machines for each back end of the integration and browser suites.
        type: number
        default: 4
      report-only:
        description: Sessions that do not gate, such as "e2e, e2e-postgres-redis".
        type: string
  workflow_dispatch:
    inputs:
      repository:
        description: Open WebUI or a fork, as OWNER/NAME.
        type: string
      ref:
        description: A branch, tag or full commit id of that repository.
        type: string
      version:
        description: A release, or latest, in place of a repository. With neither, the pinned release.
        type: string
      corresponds-to:
        description: The release that a fork corresponds to, where its own number does not say.
        type: string
      shards:
        description: Machines for each back end of the integration and browser suites.
        type: number
        default: 4
      report-only:
        description: Sessions that do not gate, such as "e2e, e2e-postgres-redis".
        type: string

# No job here may write. durations.yml commits, so that a caller does not have to grant that.
permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Branches move, so the suite and the target are each fixed here, once.
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      suite-repository: ${{ inputs.suite-repository || github.repository }}
      suite-commit: ${{ steps.suite.outputs.commit }}
      repository: ${{ steps.plan.outputs.repository }}
      commit: ${{ steps.target.outputs.commit }}
      version: ${{ steps.plan.outputs.version }}
      sessions: ${{ steps.plan.outputs.sessions }}
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - id: suite
        uses: actions/checkout@v5
        with:
          repository: ${{ inputs.suite-repository || github.repository }}
          ref: ${{ inputs.suite-ref || github.sha }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        name: Check the inputs
        env:
          INPUT_REPOSITORY: ${{ inputs.repository }}
          INPUT_REF: ${{ inputs.ref }}
          INPUT_VERSION: ${{ inputs.version }}
          INPUT_SHARDS: ${{ inputs.shards }}
          INPUT_REPORT_ONLY: ${{ inputs.report-only }}
        run: uv run --frozen python -m harness.workflows.shards.plan >> "$GITHUB_OUTPUT"
      - id: target
        if: steps.plan.outputs.repository
        uses: actions/checkout@v5
        with:
          repository: ${{ steps.plan.outputs.repository }}
          ref: ${{ steps.plan.outputs.ref }}
          path: open-webui
          persist-credentials: false

  # A release comes with its frontend.
  frontend:
    needs: plan
    if: needs.plan.outputs.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ needs.plan.outputs.suite-repository }}
          ref: ${{ needs.plan.outputs.suite-commit }}
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ needs.plan.outputs.repository }}
          ref: ${{ needs.plan.outputs.commit }}
          path: open-webui
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Build the frontend
        env:
          OWUI_TEST_TARGET: ./open-webui
          OWUI_TEST_VERSION: ${{ inputs.corresponds-to }}
        run: |
          built=$(invoke build-frontend)
          cp -r "$built" built-frontend
      - uses: actions/upload-artifact@v6
        with:
          name: built-frontend
          path: built-frontend
          include-hidden-files: true
          if-no-files-found: error
          overwrite: true
          retention-days: 7

  tests:
    name: ${{ matrix.session }} ${{ matrix.shard }}/${{ matrix.shards }}
    needs: [plan, frontend]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.frontend.result != 'failure' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    continue-on-error: ${{ !matrix.gates }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ needs.plan.outputs.suite-repository }}
          ref: ${{ needs.plan.outputs.suite-commit }}
          persist-credentials: false
      - if: needs.plan.outputs.repository
        uses: actions/checkout@v5
        with:
          repository: ${{ needs.plan.outputs.repository }}
          ref: ${{ needs.plan.outputs.commit }}
          path: open-webui
          persist-credentials: false
      - if: needs.plan.outputs.repository
        uses: actions/download-artifact@v7
        with:
          name: built-frontend
          path: built-frontend
      - uses: ./.github/actions/setup
      - name: Run the shard
        timeout-minutes: 105
        env:
          OWUI_TEST_TARGET: ${{ needs.plan.outputs.version || './open-webui' }}
          OWUI_TEST_VERSION: ${{ inputs.corresponds-to }}
          OPEN_WEBUI_BUILD_DIR: ${{ needs.plan.outputs.repository && 'built-frontend' || '' }}
          OPEN_WEBUI_LOG_DIR: server-logs
          SESSION: ${{ matrix.session }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ matrix.shards }}
        run: nox -s "$SESSION" -- --splits "$SHARDS" --group "$SHARD"
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/report
        with:
          session: ${{ matrix.session }}
          name: ${{ matrix.session }}-${{ matrix.shard }}

  # The check to require. It always runs, since GitHub counts a skipped check as passed.
  summary:
    needs: [plan, frontend, tests]
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - name: Require a plan
        env:
          RESULT: ${{ needs.plan.result }}
        run: test "$RESULT" = success
      - uses: actions/checkout@v5
        with:
          repository: ${{ needs.plan.outputs.suite-repository }}
          ref: ${{ needs.plan.outputs.suite-commit }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: junit-*
          path: shards
      - name: Merge the reports
        env:
          SESSIONS: ${{ needs.plan.outputs.sessions }}
          REPORT_ONLY: ${{ inputs.report-only }}
        run: |
          mkdir -p shards
          status=0
          invoke merge-reports shards --expect "$SESSIONS" --report-only "$REPORT_ONLY" || status=$?
          cat reports/merged/summary.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: summary
          path: reports/merged
          overwrite: true
      # A job that is run again, and dies before its upload, leaves the report of its earlier attempt.
      - name: Require every gating job
        env:
          RESULT: ${{ needs.tests.result }}
        run: test "$RESULT" = success
