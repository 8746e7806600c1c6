"""What lies outside the program: git, processes, sandboxes, models' endpoints and the terminal."""
