"""A cluster that belongs to someone else, found through a kubeconfig."""
