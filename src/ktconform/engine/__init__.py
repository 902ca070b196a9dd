"""Running one scenario: its sandbox, the actions of its steps, and its outcome."""
