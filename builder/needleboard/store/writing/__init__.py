"""Write files so that a failure or a kill loses nothing."""
