"""Turn judged runs into figures, intervals and ranks."""
