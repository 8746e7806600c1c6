"""Decide on drafts, at the keyboard and with models, and accept or reject them."""
