"""One scenario's objects, history, invariants, evidence and clean-up."""
