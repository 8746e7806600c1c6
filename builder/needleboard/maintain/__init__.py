"""For maintainers: start, publish or upgrade a benchmark, hold and retire cases, and record revisions."""
