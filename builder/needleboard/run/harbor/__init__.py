"""Run a coding agent on Harbor, and read Harbor's jobs."""
