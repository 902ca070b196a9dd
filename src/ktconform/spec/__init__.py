"""The features, read as requirements. Needs no cluster."""
