"""Run a hosted review bot through pull requests."""
