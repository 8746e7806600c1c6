"""For vendors: read a tool's output, run a tool, and check a pull request."""
