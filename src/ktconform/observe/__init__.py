"""Observing a cluster: snapshots, waits, canaries and invariants, for runs, proofs and rehearsals alike."""
