"""Put questions to people, scripts and models, and write their answers as verdicts."""
