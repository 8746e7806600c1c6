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
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: held
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
      - name: Validate
        run: needleboard validate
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
        run: mv .held "$RUNNER_TEMP/held"
      - name: Build and check links
        run: needleboard build --check-links
        env:
          NEEDLEBOARD_HELD: ${{ vars.HELD_REPOSITORY && format('{0}/held', runner.temp) || '' }}
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site

  deploy:
    name: Deploy to Pages
    # Skipped when the build fails, which leaves the last site up.
    needs: build
    runs-on: ubuntu-latest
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
