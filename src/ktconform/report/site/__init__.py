"""The spec for people to read: as a static site, and in the terminal."""
