"""For maintainers: start, import or mine a benchmark, hold and retire cases, and record revisions."""
