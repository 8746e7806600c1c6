"""Bring a benchmark that an earlier release made up to date. `steps.py` lists the steps."""
