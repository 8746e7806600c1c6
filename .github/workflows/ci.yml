name: CI

on:
  push:
    branches: [main]
  pull_request:
    paths-ignore: ["submissions/**"]

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Lint, type-check and test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Let the sandbox make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the public benchmarks whose figures the tests reproduce
        run: bash .ci/fetch-data
      - run: bash .ci/run

  platforms:
    name: Test the commands that are promised on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/needleboard # zizmor: ignore[self-repository]
      - run: uv pip install --constraint constraints.txt ".[dev]"
      - run: pytest tests/platforms
      - name: Follow the tutorial and the vendors' guide
        if: runner.os == 'macOS'
        run: pytest tests/docs/test_docs.py tests/workflows/test_install.py -k "tutorial or vendors"
