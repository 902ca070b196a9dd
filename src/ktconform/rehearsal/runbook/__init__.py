"""The script that takes a real cluster through an upgrade, and the corrections to its manifests."""
