name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      reason:
        description: To accept a correction of the truth or the rules, say why. Readers will see this.
        required: false

permissions: {}

# Each run works on the branch's tip, so one that is replaced while it waits loses only its reason.
concurrency:
  group: publish
  cancel-in-progress: false

jobs:
  # It runs vendors' patches, so it must never get the model's key or a key that can write.
  verify:
    name: Verify patches ${{ matrix.shard }}
    runs-on: ubuntu-24.04
    timeout-minutes: 135
    environment: held
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
        with:
          held-repository: ${{ vars.HELD_REPOSITORY }}
          held-key: ${{ secrets.HELD_KEY }}
      - name: Install the sandbox
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Verify
        # What is done by then is still handed on, and `settle` names the entries that have to wait.
        timeout-minutes: 120
        continue-on-error: true
        run: >-
          exec needleboard verify --shard "$SHARD/4" --export "$RUNNER_TEMP/verified/$SHARD"
          ${BACKLOG:+--backlog "$BACKLOG"}
        env:
          # What an earlier entry has left delays a merge by five minutes. A start by hand gives it all the time.
          BACKLOG: ${{ github.event_name == 'push' && '300' || '' }}
          SHARD: ${{ matrix.shard }}
          # For cases with an environment. The runner's Docker can limit memory without a login session.
          NEEDLEBOARD_ENGINE: docker
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verified-${{ matrix.shard }}
          path: ${{ runner.temp }}/verified
          overwrite: true
          retention-days: 1

  settle:
    name: Settle and build
    needs: verify
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    environment: held
    permissions:
      contents: read
      pull-requests: read # to record who sent an entry
    outputs:
      validate: ${{ steps.validate.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          # The history tells which entry came first.
          fetch-depth: 0
          # The ruleset refuses the job's own token.
          ssh-key: ${{ secrets.REVISION_KEY }}
          persist-credentials: true
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
        with:
          held-repository: ${{ vars.HELD_REPOSITORY }}
          held-key: ${{ secrets.HELD_WRITE_KEY }}
          keep-key: true
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: verified-*
          merge-multiple: true
          path: ${{ runner.temp }}/verified
      - name: Settle
        # Stopped early, it still pushes its verdicts. An entry that has to wait holds up nobody else.
        timeout-minutes: 200
        continue-on-error: true
        run: >-
          exec needleboard settle --push --verified "$RUNNER_TEMP/verified" --report "$RUNNER_TEMP/report.json"
          ${REASON:+--accept "$REASON"}
        env:
          REASON: ${{ inputs.reason }}
          NEEDLEBOARD_MODEL: ${{ vars.NEEDLEBOARD_MODEL }}
          NEEDLEBOARD_ENDPOINT: ${{ vars.NEEDLEBOARD_ENDPOINT }}
          NEEDLEBOARD_MODEL_KEY: ${{ secrets.NEEDLEBOARD_MODEL_KEY }}
          NEEDLEBOARD_REASONING_EFFORT: ${{ vars.NEEDLEBOARD_REASONING_EFFORT }}
          NEEDLEBOARD_ENTRY_CAP: ${{ vars.NEEDLEBOARD_ENTRY_CAP }}
          NEEDLEBOARD_RUN_CAP: ${{ vars.NEEDLEBOARD_RUN_CAP }}
          GITHUB_TOKEN: ${{ github.token }}
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions[bot]
          GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report
          path: ${{ runner.temp }}/report.json
          overwrite: true
          retention-days: 1
      - name: Validate
        id: validate
        # A bad bundle is set aside, and everyone else is published.
        continue-on-error: true
        run: needleboard validate ${NEEDLEBOARD_HELD:+--held "$NEEDLEBOARD_HELD"}
      - name: Build and check links
        run: needleboard build --check-links
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site

  deploy:
    name: Deploy to Pages
    needs: settle
    # A build that fails leaves the last site up. A share of `verify` that fails holds up only its entries.
    if: ${{ !cancelled() && needs.settle.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    permissions:
      pages: write # to deploy
      id-token: write # to prove where the deployment comes from
    steps:
      - id: pages
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0

  # It has no secret, so all that it can say is public already.
  report:
    name: Tell vendors and maintainers
    needs: [settle, deploy]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      issues: write # to keep the one that says what is left to do
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          # The history tells which pull request brought an entry.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          # Unlike a name, a pattern may fit nothing.
          pattern: report
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Report
        run: needleboard report "$RUNNER_TEMP/report.json" --validate "$VALIDATE" --deploy "$DEPLOY" --commit "$COMMIT"
        env:
          # A run that is repeated keeps its old commit, though no later run may follow it.
          COMMIT: ${{ github.run_attempt == 1 && github.sha || 'HEAD' }}
          GITHUB_TOKEN: ${{ github.token }}
          VALIDATE: ${{ needs.settle.outputs.validate }}
          DEPLOY: ${{ needs.deploy.result }}
