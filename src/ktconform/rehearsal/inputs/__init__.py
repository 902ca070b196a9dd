"""Reading files as people have them. Nothing here starts a cluster."""
