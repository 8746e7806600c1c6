"""Run the tests that came with fixes, and make of them a fix track's checks."""
