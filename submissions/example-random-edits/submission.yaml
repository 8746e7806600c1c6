format: 1
tool: 'Example: random edits'
organization: Needleboard starter
track: retry
date: '2027-01-02'
network: true
truth_access: true
notes: 'A stand-in, not a product: a script that makes one small random edit in each attempt, to show trials and
  attempts. Its author knew the bugs, and chose kinds of edit that fix some of them.'
