"""Leaderboards for tools that find and fix bugs."""
