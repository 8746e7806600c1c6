"""Decide on drafts, at the keyboard and with models."""
