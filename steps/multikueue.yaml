# The traits of MultiKueue. traits.yaml explains the keys.
worker: {means: The worker on which the manager says that a Workload runs., codec: text, scoped: true, Workload: status.clusterName}
nominated workers: {means: The workers to which a Workload has been offered., codec: words, scoped: true, Workload: status.nominatedClusterNames}
