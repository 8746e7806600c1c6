"""Decide, from verdicts and the built-in matcher, what each run found or fixed."""
