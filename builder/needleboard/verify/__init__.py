"""Run a case's checks on its own code and on patches."""
