"""Access to an API server: typed errors, watches and waits."""
