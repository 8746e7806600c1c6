format: 1
tool: 'Example: uneven patches'
organization: Needleboard starter
track: repair
date: '2027-01-02'
conditions:
  bug_described: 'yes'
truth_access: true
notes: An illustration, not a tool. A language model that knew the bugs and the tests wrote these patches and diagnoses.
  Some are incomplete, wrong or harmful on purpose, and some cases are left alone, to show how each outcome is reported.
