"""Generating sequences of steps, to find the defects that no scenario was written for."""
