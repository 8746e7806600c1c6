format: 1
tool: All five combined
organization: Needleboard starter
track: scan
date: '2027-01-02'
edition: 2
network: true
truth_access: false
notes: 'Not a product: every finding of the five other entries of this board, which are run again with the same
  settings, one after another. Versions: ruff 0.17.8, pylint 4.2.1, bandit 1.9.4, mypy 2.5.0, eslint 10.17.0. Run
  for this demonstration by the authors of the cases; the tool''s makers took no part.'
