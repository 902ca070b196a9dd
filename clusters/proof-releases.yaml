# The release sets on which `ktconform prove` runs, by the names that `--on` takes. JobSet follows Trainer.
# A rule that several of them are known to break is tried on the first.

default: {}
older: {kueue: v0.15.0, trainer: v2.1.0}
previous: {kueue: v0.19.0}
oldest: {kueue: v0.5.3, trainer: none}
