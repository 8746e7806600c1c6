format: 1
tool: mypy
organization: Needleboard starter
track: scan
date: '2027-01-02'
edition: 2
version: 2.5.0
url: https://mypy.readthedocs.io/
network: true
truth_access: false
notes: The defaults, with --check-untyped-defs. It reads only Python, so it does nothing on the other cases. Run
  for this demonstration by the authors of the cases; the tool's makers took no part.
