"""From the objects that were read to the world that will be built. Nothing here starts a cluster."""
