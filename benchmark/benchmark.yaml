format: 1
name: Needleboard Starter
description: >-
  Linters and type checkers on small Python and JavaScript modules, which were written to demonstrate
  this site and do not measure the tools on real code. A language model labelled the bugs.
demonstration: true
held: example-held

tracks:
  scan:
    task: find
    title: Find
    case_noun: {one: module, many: modules}
    description: Read a small module, with no hint, and report its bugs. Some modules have none.
    prompt: Report each bug in this code with its file, its line and what goes wrong. There may be none.
    shows_diff: false
    rank_by: recall
  review:
    task: find
    title: Review
    case_noun: {one: change, many: changes}
    description: >-
      Read a change to a module, and report the bugs that it brings in. Some changes have none. Comments
      cost a reader's time, so false ones count against an entry.
    prompt: Report each bug that this change brings in, with its file, its line and what goes wrong. There may be none.
    shows_diff: true
    rank_by: f1
  repair:
    task: fix
    title: Fix
    case_noun: {one: module, many: modules}
    description: >-
      Patch a module so that its bugs are gone and the rest still works. Tests decide, and a judge
      reads each patch that passes. Entries that were told what the bug is have a board of their own.
    prompt: Fix the bugs in this code, and leave the rest of its behaviour as it is.
    conditions:
      bug_described: ["no", "yes"]
  retry:
    task: fix
    title: Fix with retries
    case_noun: {one: module, many: modules}
    description: >-
      Patch a module that fails a public test, and try again for as long as it fails, up to five times.
      Other tests decide, and the first attempt gives the rank.
    prompt: Fix the bugs in this code, and leave the rest of its behaviour as it is.
    limits:
      attempts: 5

categories:
  concurrency: Work that overlaps goes wrong, through a race, a lock left held, a missing wait or a blocked event loop.
  security: Someone can read, change or run what they should not, or can stop the service.
  off-by-one: A count, index or boundary is out by one.
  error-handling: A failure is swallowed, misreported or handled by code that fails too.
  null-or-type: A value is missing, or is not of the type that the code takes it for.
  resource-leak: A file, connection, timer, listener or piece of memory is taken and never given back.

facets:
  severity: [high, medium, low]
  difficulty: [easy, medium, hard]

credits:
  - name: The Needleboard starter
    note: >-
      A language model wrote the cases, their bugs, fixes and tests, and judged the findings.
      The repositories under example/ are made up.
recipients:
  - age1vxqsj63fn5a8cvzxvz4ukvdysuttnvk73h4mtts09wf5yrnnnuhqgs50dv
