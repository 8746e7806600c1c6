"""Turn what tools write into findings: SARIF, GitHub review comments, JSON, JSON Lines and CSV."""
