format: 1
tool: TypeScript
organization: Needleboard starter
track: scan
date: '2027-01-02'
version: 7.1.2
url: https://www.typescriptlang.org/
network: true
truth_access: true
notes: tsc --checkJs --strict with Node's types, allowing implicit `any` and `any` in catch clauses. It reads only
  JavaScript, so it does nothing on the other cases. Run for this demonstration by the authors of the cases; the
  tool's makers took no part.
