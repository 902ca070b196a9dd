# The traits of LeaderWorkerSets and AppWrappers. traits.yaml explains the fields.

groups: {means: How many groups of a leader and its workers a LeaderWorkerSet has. It starts as 1., codec: yaml, LeaderWorkerSet: spec.replicas}
group size: {means: "The Pods of each group, with the leader. It starts as 1.", codec: yaml, LeaderWorkerSet: spec.leaderWorkerTemplate.size}
leader template: {means: "Gives the leader a template of its own: a copy of the workers' as described so far, with this image."}
surge: {means: "The groups that a rolling update adds before it replaces any, as a number or in percent."}
running groups: {means: How many groups run all their Pods., of: [LeaderWorkerSet]}
admission gate: {means: The controller that must give way before Kueue may admit it., codec: text, any: metadata.annotations, key: kueue.x-k8s.io/admission-gated-by, needs: kueue}

contents: {means: "What an AppWrapper wraps, which is otherwise one Job: kinds of job, each of one Pod. A kind may follow the word queued."}
placement: {means: The node labels that Kueue has told an AppWrapper to pass on to its Pods., of: [AppWrapper]}
stage: {means: "The phase that an AppWrapper reports, such as Succeeded.", codec: text, AppWrapper: status.phase}
