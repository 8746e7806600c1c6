# Drafts held cases from benchmark/repositories.yaml, and leaves them in the held repository.
# It is off until the repository's variable NEEDLEBOARD_MINE is `on`.
name: Mine

on:
  schedule:
    - cron: "17 3 1 * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: mine
  cancel-in-progress: false

jobs:
  # It builds and tests other people's code, so it must never get a key that can write.
  mine:
    name: Mine repositories ${{ matrix.shard }}
    if: vars.NEEDLEBOARD_MINE == 'on'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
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
      - name: Mine
        timeout-minutes: 330
        run: exec needleboard mine --hold --shard "$SHARD/4" --export "$RUNNER_TEMP/drafts"
        env:
          SHARD: ${{ matrix.shard }}
          NEEDLEBOARD_ENGINE: docker
          NEEDLEBOARD_MODEL: ${{ vars.NEEDLEBOARD_MODEL }}
          NEEDLEBOARD_ENDPOINT: ${{ vars.NEEDLEBOARD_ENDPOINT }}
          NEEDLEBOARD_MODEL_KEY: ${{ secrets.NEEDLEBOARD_MODEL_KEY }}
          NEEDLEBOARD_REASONING_EFFORT: ${{ vars.NEEDLEBOARD_REASONING_EFFORT }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        # The repositories that are done are handed on, even if another failed or time ran out.
        if: ${{ !cancelled() }}
        with:
          name: drafts-${{ matrix.shard }}
          path: ${{ runner.temp }}/drafts
          overwrite: true
          retention-days: 1

  # Nothing goes to a public branch: a snapshot that is published and then replaced gives its bugs away.
  keep:
    name: Keep the drafts
    needs: mine
    if: ${{ !cancelled() && needs.mine.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: held
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ vars.HELD_REPOSITORY }}
          ssh-key: ${{ secrets.HELD_WRITE_KEY }}
          persist-credentials: true
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: drafts-*
          merge-multiple: true
          path: drafts
      - name: Push them to the held repository
        run: |
          git add --all
          if git diff --cached --quiet; then exit; fi
          git commit --quiet --message "Draft cases"
          git push --quiet origin HEAD
          echo "::notice::New drafts wait in the held repository. Pull it, and run: needleboard mine --hold"
        env:
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions[bot]
          GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
