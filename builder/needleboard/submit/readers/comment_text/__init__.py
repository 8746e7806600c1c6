"""What the text of a review comment says."""
