# What ktconform knows about releases. It chooses what to install and explains a failure; it never decides an outcome.

default: {kueue: v0.19.2, trainer: v2.4.0, lws: v0.9.0, appwrapper: v1.2.2, kubernetes: "1.34"}

# One toolchain builds every release, so that they share compiled packages. Go fetches a newer one if a release asks.
go: go1.27.3+auto

# conda-forge packages, by the program that is wanted from them.
tools:
  etcd: etcd=3.4.16
  go: go-nocgo=1.26.3
  kustomize: kustomize=5.8.1
  helm: kubernetes-helm=4.2.0
  kind: kubernetes-kind=0.31.0
  crane: crane=0.21.6
  kubectl: kubernetes-client=1.34.3

kubernetes: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
kubernetes_patch: {"1.34": "1.34.3"}

# kind's node image for each line of Kubernetes, and an image with a shell for scenarios that run real containers.
kind:
  node_image: kindest/node
  node_tags: {"1.29": v1.29.14, "1.30": v1.30.13, "1.31": v1.31.14, "1.32": v1.32.11, "1.33": v1.33.7, "1.34": v1.34.3,
              "1.35": v1.35.0, "1.36": v1.36.1, "1.37": v1.37.0}
  # From this Kubernetes on, kubeadm refuses the configuration that an older kind writes.
  floor: {kubernetes: v1.37.0, kind: v0.32.0}
  container_image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1

# `lines` gives the last known release of each line. `build_seconds` is a first build on 2 cores.
programs:
  kueue:
    module: sigs.k8s.io/kueue
    package: sigs.k8s.io/kueue/cmd/kueue
    manifests: config/default
    image: registry.k8s.io/kueue/kueue
    build_seconds: 210
    lines: [v0.5.3, v0.6.3, v0.7.1, v0.8.4, v0.9.5, v0.10.6, v0.11.9, v0.12.10, v0.13.10, v0.14.8, v0.15.8, v0.16.9,
            v0.17.8, v0.18.6, v0.19.2]
  trainer:
    module: github.com/kubeflow/trainer/v2
    package: github.com/kubeflow/trainer/v2/cmd/trainer-controller-manager
    manifests: manifests/overlays/manager
    image: ghcr.io/kubeflow/trainer/trainer-controller-manager
    build_seconds: 100
    lines: [v2.0.1, v2.1.0, v2.2.1, v2.3.0, v2.4.0]
  jobset:
    module: sigs.k8s.io/jobset
    package: sigs.k8s.io/jobset
    manifests: config/default
    image: registry.k8s.io/jobset/jobset
    build_seconds: 75
    lines: [v0.8.2, v0.9.2, v0.10.1, v0.11.1, v0.12.0, v0.13.0]
  lws:
    module: sigs.k8s.io/lws
    package: sigs.k8s.io/lws/cmd
    manifests: config/default
    image: registry.k8s.io/lws/lws
    build_seconds: 80
    lines: [v0.9.0]
  appwrapper:
    module: github.com/project-codeflare/appwrapper
    package: github.com/project-codeflare/appwrapper/cmd
    manifests: config/default
    image: quay.io/ibm/appwrapper
    build_seconds: 80
    lines: [v1.2.2]
  kwok:
    module: sigs.k8s.io/kwok
    package: sigs.k8s.io/kwok/cmd/kwok
    manifests: kustomize/stage/fast
    image: registry.k8s.io/kwok/kwok
    build_seconds: 70
    lines: [v0.8.0]

# The JobSet that each line of Trainer pins. A newer Trainer gets the last.
jobset_for_trainer: {"2.0": v0.8.2, "2.1": v0.10.1, "2.2": v0.11.0, "2.3": v0.12.0, "2.4": v0.13.0}

# Offered as advice once a pair has been seen not to work.
working_pairs:
- Kueue v0.17.0 or later with Trainer v2.2.0 or later
- Kueue v0.14.5 to v0.16.9 with Trainer v2.1
