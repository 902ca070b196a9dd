"""Runs scenarios through pytest-bdd and gathers their results."""
