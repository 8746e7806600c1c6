"""Git, processes, the sandbox and parallel work."""
