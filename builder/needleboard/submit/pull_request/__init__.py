"""Check a pull request's bundles with the base branch's code, reading the fork only as data."""
