"""From what was seen, with and without the upgrade, to outcomes. Nothing here starts a cluster."""
