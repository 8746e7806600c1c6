"""Run a project's tests on one version of its code, for `verify` and `mine`."""
