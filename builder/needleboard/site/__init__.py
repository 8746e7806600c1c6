"""The static site, made from the public view alone."""
