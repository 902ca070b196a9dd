"""A control plane and the released controllers, as processes on loopback."""
