format: 1
tool: Ruff
organization: Needleboard starter
track: review
date: '2027-01-02'
edition: 2
version: 0.17.8
url: https://docs.astral.sh/ruff/
network: true
truth_access: false
notes: The default rules. It reads only Python, so it does nothing on the other cases. Only findings on the lines
  that the change adds are kept. Run for this demonstration by the authors of the cases; the tool's makers took
  no part.
