"""What is gained and lost between two runs."""
