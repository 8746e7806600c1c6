"""Start a benchmark, hold and retire cases, and record revisions."""
