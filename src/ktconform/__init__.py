"""A behaviour-driven conformance suite for Kueue and Kubeflow Trainer."""
