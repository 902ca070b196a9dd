# The pairs that `ktconform matrix` runs when it is given none. They are those of docs/compatibility.md.
- {kueue: v0.5.3, trainer: none}
- {kueue: v0.15.0, trainer: v2.1.0}
- {kueue: v0.15.0, trainer: v2.3.0}
- {kueue: v0.19.0, trainer: v2.3.0}
- {kueue: v0.19.2, trainer: v2.1.0}
- {kueue: v0.19.2, trainer: v2.3.0}
- {kueue: v0.19.2, trainer: v2.4.0}
