name: Verify patches

# Starting it needs write access, and the `held` environment admits only the main branch.
on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: verify
  cancel-in-progress: false

jobs:
  verify:
    name: Verify shard ${{ matrix.shard }}
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    environment: held
    permissions:
      contents: write # to push the open verdicts to a branch
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
      - name: Install the sandbox
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the held repository
        if: vars.HELD_REPOSITORY != ''
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ vars.HELD_REPOSITORY }}
          ssh-key: ${{ secrets.HELD_WRITE_KEY }}
          path: .held
          # The last step pushes with the key. Neither the sandbox nor an image can see it.
          persist-credentials: true
      - name: Move it out of the public tree
        if: vars.HELD_REPOSITORY != ''
        run: mv .held "$RUNNER_TEMP/held"
      - name: Verify
        id: verify
        # Shorter than the job, so that what is done by then is still saved.
        timeout-minutes: 330
        run: needleboard verify --shard "$SHARD"
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # For cases with an environment. The runner's Docker can limit memory without a login session.
          NEEDLEBOARD_ENGINE: docker
          NEEDLEBOARD_HELD: ${{ vars.HELD_REPOSITORY && format('{0}/held', runner.temp) || '' }}
      - name: Save the verdicts
        if: always() && steps.verify.outcome != 'skipped'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
          gh auth setup-git
          # Shards write different files, so the one that loses a race only has to rebase.
          save() (
            cd "$1" || exit
            git add -- ':(glob)**/verdicts/*.jsonl'
            git diff --cached --quiet && exit
            git commit --message "Record verified results" || exit
            for pause in 1 2 4 8 16; do
              git push origin "HEAD:refs/heads/$2" && exit
              sleep "$pause"
              git pull --rebase origin "$2"
            done
            exit 1
          )
          failed=0
          if [ -d "$RUNNER_TEMP/held" ]; then
            # Git would print the names of held cases.
            save "$RUNNER_TEMP/held" "$(git -C "$RUNNER_TEMP/held" branch --show-current)" >/dev/null 2>&1 ||
              { echo "::error::Held verdicts were not saved. Does HELD_WRITE_KEY have write access?"; failed=1; }
          fi
          save . "verify/$GITHUB_RUN_ID" || failed=1
          exit "$failed"
