"""The code of cases: where it is stored, where its tests run, and where a bug's lines are in it."""
