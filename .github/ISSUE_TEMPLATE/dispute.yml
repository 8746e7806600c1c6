name: Dispute a case or verdict
description: Tell the maintainers that a bug or a verdict is wrong.
title: "Dispute: "
body:
  - type: markdown
    attributes:
      value: This issue is public. Do not describe a bug that you suspect in a held case here.
  - type: input
    id: case
    attributes:
      label: Case
    validations:
      required: true
  - type: input
    id: entry
    attributes:
      label: Entry
      description: The submission's id, if this is about one entry's verdict.
  - type: dropdown
    id: claim
    attributes:
      label: What is wrong?
      options:
        - A listed bug is not a bug
        - A bug is described or located wrongly
        - A real bug is missing
        - A verdict is wrong
        - The checks of a fix are wrong
    validations:
      required: true
  - type: textarea
    id: evidence
    attributes:
      label: Evidence
      description: The lines, a failing input, or a link to a fix.
    validations:
      required: true
  - type: input
    id: interest
    attributes:
      label: Your interest
      description: The tool or organization that you speak for, if any.
