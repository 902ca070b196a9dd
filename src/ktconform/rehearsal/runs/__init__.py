"""Building the world on a local cluster, upgrading it and disturbing its jobs."""
