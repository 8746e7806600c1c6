format: 1
tool: Ruff
organization: Needleboard starter
track: repair
date: '2027-01-02'
conditions:
  bug_described: 'no'
version: 0.17.8
url: https://docs.astral.sh/ruff/
network: true
truth_access: true
notes: --fix --unsafe-fixes with the rule sets E9, F, B, S, ASYNC, BLE, PLE, PLW and RUF. It reads only Python,
  so it does nothing on the other cases. Run for this demonstration by the authors of the cases; the tool's makers
  took no part.
