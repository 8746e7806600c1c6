"""Read vendors' bundles, and decide which of them may enter."""
