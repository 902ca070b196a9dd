"""The Kueue by Trainer compatibility table."""
