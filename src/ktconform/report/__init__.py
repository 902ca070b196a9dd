"""The record of a run, its verdict, and everything drawn from it. Needs no cluster."""
