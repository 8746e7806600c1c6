"""Read a git history: its commits, their code, which are fixes, and where each bug came from."""
