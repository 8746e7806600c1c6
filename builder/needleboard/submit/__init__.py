"""For vendors: read a tool's output, write a bundle, and check a pull request."""
