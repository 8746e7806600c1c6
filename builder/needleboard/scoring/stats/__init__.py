"""Intervals, paired comparisons and rank ranges. Arrays in, arrays out; nothing here knows the files."""
