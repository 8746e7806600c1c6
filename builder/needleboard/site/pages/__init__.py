"""One module per family of pages. Each has a `write` function that takes the site."""
