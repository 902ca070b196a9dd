"""What the words of a step mean: phrases, subjects, states and traits. It needs no cluster."""
