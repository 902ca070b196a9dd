"""A behaviour-driven conformance suite for Kueue and Kubeflow Trainer."""

from ktconform import compat

compat.install()
