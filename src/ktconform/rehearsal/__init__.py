"""Users' files in, an upgrade's effects out."""
