format: 1
tool: ESLint
organization: Needleboard starter
track: scan
date: '2027-01-02'
version: 10.17.0
url: https://eslint.org/
network: true
truth_access: false
notes: The recommended rules of @eslint/js, with Node's globals. It reads only JavaScript, so it does nothing on
  the other cases. Run for this demonstration by the authors of the cases; the tool's makers took no part.
