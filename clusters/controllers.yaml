# One record for each controller. Its releases are in releases.yaml, and its kinds in manifests/kinds.yaml.
#   crd       the CRD that shows that it is installed, and which API version it stores
#   needs     the controllers without which it cannot work
#   webhooks  a pattern of its webhooks' names, by which its refusals are told from a platform's; {kind} is any kind
#   add_on    the API version of a controller that is fetched and started only for the scenarios that need it

kueue:
  title: Kueue
  crd: workloads.kueue.x-k8s.io
  webhooks: '[mv]{kind}\.kb\.io'
trainer:
  title: Trainer
  crd: trainjobs.trainer.kubeflow.org
  needs: [jobset]
  webhooks: '.+\.trainer\.kubeflow\.org'
jobset:
  title: JobSet
  crd: jobsets.jobset.x-k8s.io
  webhooks: '[mv](jobset|pod)\.kb\.io'
lws:
  title: LeaderWorkerSet
  crd: leaderworkersets.leaderworkerset.x-k8s.io
  add_on: leaderworkerset.x-k8s.io/v1
  webhooks: '[mv](leaderworkerset|pod)\.kb\.io'
appwrapper:
  title: AppWrapper
  crd: appwrappers.workload.codeflare.dev
  add_on: workload.codeflare.dev/v1beta2
  webhooks: '[mv]appwrapper\.kb\.io'
