format: 1
tool: 'Example: reference patches'
organization: Needleboard starter
track: repair
date: '2027-01-02'
conditions:
  bug_described: 'yes'
truth_access: true
notes: An illustration, not a tool. These are the truth's own fixes, which a language model wrote along with the
  cases. They show the top of the scale.
