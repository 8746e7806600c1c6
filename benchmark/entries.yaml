entries:
  bandit: {run_by: maintainers}
  eslint-extended: {run_by: maintainers}
  eslint-fix: {run_by: maintainers}
  eslint-recommended: {run_by: maintainers}
  example-reference-patches: {run_by: maintainers}
  example-uneven-patches: {run_by: maintainers}
  mypy: {run_by: maintainers}
  pylint: {run_by: maintainers}
  ruff: {run_by: maintainers}
  ruff-fix: {run_by: maintainers}
  tsc: {run_by: maintainers}
