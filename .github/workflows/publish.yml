name: Publish

on:
  push:
    branches: [main]
  # For changes that touch only the held repository, such as new verdicts.
  workflow_dispatch:

permissions: {}

concurrency:
  group: publish
  cancel-in-progress: false

jobs:
  build:
    name: Build the site
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: held
    permissions:
      contents: write # to push a revision
    outputs:
      validate: ${{ steps.validate.outcome }}
      revision: ${{ steps.revision.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # Its tip, which may have a revision that an earlier run pushed.
          ref: main
          # The history tells which entry came first.
          fetch-depth: 0
          # A protected branch refuses the job's own token. Without this secret, that token is used.
          ssh-key: ${{ secrets.REVISION_KEY }}
          persist-credentials: true
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
      - name: Fetch the held repository
        if: vars.HELD_REPOSITORY != ''
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ vars.HELD_REPOSITORY }}
          ssh-key: ${{ secrets.HELD_KEY }}
          path: .held
          persist-credentials: false
      - name: Move it out of the public tree
        if: vars.HELD_REPOSITORY != ''
        run: |
          mv .held "$RUNNER_TEMP/held"
          echo "NEEDLEBOARD_HELD=$RUNNER_TEMP/held" >> "$GITHUB_ENV"
      - name: Validate
        id: validate
        # A bad bundle is set aside, and everyone else is published.
        continue-on-error: true
        run: needleboard validate ${NEEDLEBOARD_HELD:+--held "$NEEDLEBOARD_HELD"}
      - name: Keep the revision current
        id: revision
        continue-on-error: true
        run: |
          needleboard rescore --update
          git add --all benchmark
          git diff --cached --quiet && exit
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --quiet --message "Record a revision of the boards [skip ci]"
          git push --quiet origin HEAD:main && exit
          # The site must not cite a revision that the repository lacks.
          git reset --quiet --hard HEAD^
          # After a newer merge, the next run records it.
          git fetch --quiet origin main
          test "$(git rev-parse FETCH_HEAD)" != "$(git rev-parse HEAD)"
      - name: Build and check links
        run: needleboard build --check-links
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site

  deploy:
    name: Deploy to Pages
    # Skipped when the build fails, which leaves the last site up.
    needs: build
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

  report:
    name: Tell the maintainers
    needs: build
    if: ${{ !cancelled() && (needs.build.outputs.validate == 'failure' || needs.build.outputs.revision == 'failure') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      issues: write # to open one
    steps:
      - name: Open an issue, and fail
        env:
          GH_TOKEN: ${{ github.token }}
          VALIDATE: ${{ needs.build.outputs.validate }}
        run: |
          title="Publishing could not record a revision"
          if [ "$VALIDATE" = failure ]; then title="Publishing found files that are not valid"; fi
          echo "::error::$title. The log of the build job says why."
          gh issue list --repo "$GITHUB_REPOSITORY" --limit 1000 --json title --jq '.[].title' | grep --quiet --line-regexp "$title" ||
            gh issue create --repo "$GITHUB_REPOSITORY" --title "$title" \
              --body "See $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID. Entries that are not valid are listed on the site as not scored."
          exit 1
