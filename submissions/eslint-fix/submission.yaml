format: 1
tool: ESLint (extended)
organization: Needleboard starter
track: repair
date: '2027-01-02'
conditions:
  bug_described: 'no'
version: 10.17.0
url: https://eslint.org/
network: true
truth_access: true
notes: --fix with the recommended rules, every other core rule of the type "problem", and the recommended rules
  of eslint-plugin-security. It reads only JavaScript, so it does nothing on the other cases. Run for this demonstration
  by the authors of the cases; the tool's makers took no part.
