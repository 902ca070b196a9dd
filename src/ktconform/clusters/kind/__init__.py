"""A kind cluster that runs the releases' own images and manifests."""
