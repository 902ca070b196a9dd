# The cluster that `--cluster kind` creates. `--kind-config` takes a file like this one instead.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
nodes:
- role: control-plane
kubeadmConfigPatches:
# Scenarios make Jobs and Pods by the dozen each second, which the default limits would queue.
- |
  apiVersion: kubeadm.k8s.io/v1beta3
  kind: ClusterConfiguration
  controllerManager:
    extraArgs: {kube-api-qps: "200", kube-api-burst: "400"}
  scheduler:
    extraArgs: {kube-api-qps: "200", kube-api-burst: "400"}
# The same for Kubernetes 1.36 and later. kind applies only the patch for the version of kubeadm's API that it uses.
- |
  apiVersion: kubeadm.k8s.io/v1beta4
  kind: ClusterConfiguration
  controllerManager:
    extraArgs: &limits [{name: kube-api-qps, value: "200"}, {name: kube-api-burst, value: "400"}]
  scheduler:
    extraArgs: *limits
