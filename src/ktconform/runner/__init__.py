"""Running many scenarios on one cluster, and gathering their results."""
