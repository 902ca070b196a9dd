"""Showing that each requirement can fail: on a release that breaks it, or under a fault planted in a local cluster."""
