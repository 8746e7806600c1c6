"""Draft cases from the history of a git repository, and accept them."""
