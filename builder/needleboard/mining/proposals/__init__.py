"""Propose an environment and a test command from a project's own files: one module for each ecosystem."""
