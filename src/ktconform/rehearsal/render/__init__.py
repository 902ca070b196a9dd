"""A rehearsal's record, for people."""
