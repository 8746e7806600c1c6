# What a tool should find. `bugs: []` would make this a clean control case.
bugs:
  - id: b1
    description: The last, partly filled page is dropped, because the page count is rounded down.
    locations: [{file: paging.py, line: 3}]
    category: off-by-one
    severity: high
