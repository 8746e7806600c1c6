# The entries that remake.py makes, by submission id. `analyser` is a name in analysers.py, and
# `package` gives its version, from requirements.txt or package.json. `rules_chosen_here` marks
# settings that the author of the cases chose, who could see the held truth.

# Edition 1
ruff:
  rules_chosen_here: true
  analyser: ruff
  package: ruff
  tool: Ruff
  url: https://docs.astral.sh/ruff/
  track: scan
  settings: The rule sets E9, F, B, S, ASYNC, BLE, PLE, PLW and RUF.
pylint: &pylint
  analyser: pylint
  package: pylint
  tool: Pylint
  url: https://pylint.readthedocs.io/
  track: scan
  settings: The default errors and warnings, without convention and refactoring messages.
bandit: &bandit
  analyser: bandit
  package: bandit
  tool: Bandit
  url: https://bandit.readthedocs.io/
  track: scan
  settings: The default checks, which look for security problems only.
mypy: &mypy
  analyser: mypy
  package: mypy
  tool: mypy
  url: https://mypy.readthedocs.io/
  track: scan
  settings: The defaults, with --check-untyped-defs.
eslint-recommended: &eslint-recommended
  analyser: eslint-recommended
  package: eslint
  tool: ESLint
  url: https://eslint.org/
  track: scan
  settings: The recommended rules of @eslint/js, with Node's globals.
eslint-extended:
  rules_chosen_here: true
  analyser: eslint-extended
  package: eslint
  tool: ESLint (extended)
  url: https://eslint.org/
  track: scan
  settings: >-
    The recommended rules, every other core rule of the type "problem", and the recommended rules of
    eslint-plugin-security.
tsc:
  rules_chosen_here: true
  analyser: tsc
  package: typescript
  tool: TypeScript
  url: https://www.typescriptlang.org/
  track: scan
  settings: tsc --checkJs --strict with Node's types, allowing implicit `any` and `any` in catch clauses.
ruff-fix:
  rules_chosen_here: true
  analyser: ruff-fix
  package: ruff
  tool: Ruff
  url: https://docs.astral.sh/ruff/
  track: repair
  settings: --fix --unsafe-fixes with the rule sets E9, F, B, S, ASYNC, BLE, PLE, PLW and RUF.
eslint-fix:
  rules_chosen_here: true
  analyser: eslint-fix
  package: eslint
  tool: ESLint (extended)
  url: https://eslint.org/
  track: repair
  settings: >-
    --fix with the recommended rules, every other core rule of the type "problem", and the recommended
    rules of eslint-plugin-security.

# Edition 2
ruff-2: &ruff-defaults
  analyser: ruff-defaults
  package: ruff
  tool: Ruff
  url: https://docs.astral.sh/ruff/
  track: scan
  edition: 2
  settings: The default rules.
pylint-2: {<<: *pylint, edition: 2}
bandit-2: {<<: *bandit, edition: 2}
mypy-2: {<<: *mypy, edition: 2}
eslint-recommended-2: {<<: *eslint-recommended, edition: 2}

ruff-review: {<<: *ruff-defaults, track: review}
pylint-review: {<<: *pylint, track: review, edition: 2}
bandit-review: {<<: *bandit, track: review, edition: 2}
mypy-review: {<<: *mypy, track: review, edition: 2}
eslint-recommended-review: {<<: *eslint-recommended, track: review, edition: 2}

# Trials and attempts
example-random-edits:
  rules_chosen_here: true
  script: random_edits.py
  tool: "Example: random edits"
  track: retry
  trials: 3
  attempts: 5
  settings: >-
    A stand-in, not a product: a script that makes one small random edit in each attempt, to show trials
    and attempts. Its author knew the bugs, and chose kinds of edit that fix some of them.
