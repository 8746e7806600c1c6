"""Turn what analysers, agents and review bots write into findings."""
