"""What the words of a step mean: subjects, states and traits."""
