"""Users' files to models: YAML, JSON and CSV, with the line of every problem."""
