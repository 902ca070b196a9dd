"""The kinds of object and the controllers that the suite knows, read from their tables."""
