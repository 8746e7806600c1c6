"""Run a tool over a track: a command, an agent through Harbor, or a review bot."""
