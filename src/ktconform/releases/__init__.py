"""Fetching, building and caching programs and manifests."""
