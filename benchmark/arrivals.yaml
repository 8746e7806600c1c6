arrivals:
- submission: bandit
  results: v1:b90896944857744f61dbbc79
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: eslint-extended
  results: v1:54d2dabf8810d4f81c293b52
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: eslint-fix
  results: v1:614a095c2bffb93259774ab6
  date: '2027-01-02'
  organization: Needleboard starter
  track: repair
  conditions:
    bug_described: 'no'
- submission: eslint-recommended
  results: v1:c3abadc5099a90055b83cf9c
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: example-reference-patches
  results: v1:1712b49b94f49ee2a8edceca
  date: '2027-01-02'
  organization: Needleboard starter
  track: repair
  conditions:
    bug_described: 'yes'
- submission: example-uneven-patches
  results: v1:031e49bc80d66557d52d14a4
  date: '2027-01-02'
  organization: Needleboard starter
  track: repair
  conditions:
    bug_described: 'yes'
- submission: mypy
  results: v1:0618d5d3f4e37f5ce38fa74e
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: pylint
  results: v1:492ee1c6a5702fdb8cd4df99
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: ruff
  results: v1:10184302f61aa15e7e0f3a46
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: ruff-fix
  results: v1:54ea357c99149a24a6d1df05
  date: '2027-01-02'
  organization: Needleboard starter
  track: repair
  conditions:
    bug_described: 'no'
- submission: tsc
  results: v1:5c512866a03c872005c6e020
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
- submission: bandit-2
  results: v1:a97779c49b98a9d4c4795921
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
  edition: 2
- submission: bandit-review
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: review
  edition: 2
- submission: eslint-recommended-2
  results: v1:05e06e9c287e975eebf38d78
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
  edition: 2
- submission: eslint-recommended-review
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: review
  edition: 2
- submission: example-random-edits
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: retry
- submission: mypy-2
  results: v1:af1fe6d5582f43df2b8d4e33
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
  edition: 2
- submission: mypy-review
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: review
  edition: 2
- submission: pylint-2
  results: v1:475d80ef6ed26d301eecb3be
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
  edition: 2
- submission: pylint-review
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: review
  edition: 2
- submission: ruff-2
  results: v1:d7605523d93396facc8b10f9
  date: '2027-01-02'
  organization: Needleboard starter
  track: scan
  edition: 2
- submission: ruff-review
  results: v1:b8e1dda3ac0aa3820ad2990b
  date: '2027-01-02'
  organization: Needleboard starter
  track: review
  edition: 2
