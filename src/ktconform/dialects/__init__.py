"""All that differs between the APIs of releases."""
