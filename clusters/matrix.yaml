# The releases that `ktconform matrix` crosses when it is given none: each API for overrides that Trainer has had since
# v2.1.0, and a Kueue that writes it.
kueue: [v0.15.0, v0.19.2]
trainer: [v2.1.0, v2.3.0, v2.4.0]
