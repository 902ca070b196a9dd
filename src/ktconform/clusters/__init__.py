"""Local, kind and existing clusters, behind one interface."""
