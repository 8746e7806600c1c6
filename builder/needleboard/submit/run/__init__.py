"""Run a tool over a track."""
