# Known causes of what a rehearsal may see. A case explains a finding whose words match `seen`; it never makes one.
# `seen` is a regular expression, tried on what was observed and on the controllers' errors.

objects:
- seen: cannot unmarshal string .*numProcPerNode
  explanation: From Trainer v2.2 `numProcPerNode` is a number, and the field cannot be patched away once the CRD is new.
- seen: kueue runtime patch not found
  explanation: >-
    From v0.17 Kueue writes to an entry of `spec.runtimePatches` that only its webhook adds, and only to a new TrainJob.
    An older TrainJob lacks the entry, and a Trainer before v2.2 has no such list.
  reports: [kueue#11931, kueue#14722]
- seen: 'template.metadata: Invalid value: "null"'
  explanation: >-
    Once Kueue's labels are gone from the TrainJob, Trainer's write leaves the Pod template's metadata null. The API
    server refuses the whole write, and the suspension with it.
- seen: spec.replicatedJobs.*field is immutable
  explanation: The new Trainer builds this job's JobSet differently, and JobSet refuses a change to one that exists.
  remedy: Delete its JobSet, for Trainer to build anew. Its Pods restart.
- seen: podTemplateOverrides` is lost|unknown field "spec.podTemplateOverrides"
  explanation: Trainer v2.2 replaces `spec.podTemplateOverrides` with `spec.runtimePatches`, and converts nothing.
- seen: lack that flavor's node selector
  explanation: Kueue writes placement to a field that this Trainer does not have, so the API server drops it.
  reports: [kueue#10127]
- seen: it is charged for none of that
  explanation: From v2.3 Trainer adds the runtime's requests to the job's own, and Kueue counts only the job's.
  reports: [trainer#3602]
- seen: 'evicted: PodsReadyTimeout'
  explanation: From v0.19 Kueue evicts a job whose Pods are unready for 30 minutes, unless it is configured not to.
  remedy: Raise `waitForPodsReady.timeout`, or set the feature gate `DisableWaitForPodsReady`.
- seen: spec.trainer.*field is immutable|runtimePatches.*field is immutable
  explanation: Kueue writes the whole TrainJob back, and leaves out empty values and fields that it does not know.
  reports: [trainer#3888]
  remedy: 'Remove `value: ""`, `readOnly: false` and fields newer than Kueue from the manifest, and submit it anew.'
- seen: is no longer served
  explanation: >-
    The stored object is converted and goes on working, but every tool and manifest that names the old version fails.
  remedy: Before the upgrade, rewrite its manifest as `kubectl get -o yaml` gives it in the newer API version.

configuration:
- seen: status.storedVersions
  remedy: >-
    Before the upgrade, write every object of that kind again, so that it is stored in the CRD's storage version. Then
    take the old version out of the CRD's `status.storedVersions`. If the old release stores that very version, go
    through a release that has both.
- seen: unknown field "certManagement.webhook
  remedy: Trainer v2.4 calls them `certManagement.serviceName` and `certManagement.secretName`.
- seen: unknown field
  remedy: >-
    Remove the fields that the error names. In v1beta2 a section is on by being there, so drop `enable`, and
    `managedJobsNamespaceSelector` takes the place of `podOptions`.
- seen: unrecognized feature gate
  remedy: Remove that gate, from the configuration and from the command line.
- seen: feature gates for CLI and configuration
  remedy: >-
    Set gates in the configuration or in the Deployment's flags, not in both. If the flags change too, give the new
    Deployment in `--to-config`.
- seen: integrations.frameworks.*Unsupported value
  remedy: Remove that framework from `integrations.frameworks`.
- seen: TopologyAwareScheduling|TAS disabled
  remedy: Also turn off each gate that the error names, and `TASProfileMixed`.
- seen: '`waitForPodsReady` was not in force'
  remedy: >-
    Jobs whose Pods stay unready for longer will be evicted, those already admitted included. To keep it off, set the
    feature gate `DisableWaitForPodsReady`.
- seen: podOptions` is accepted
  remedy: Pods are managed in every namespace that `managedJobsNamespaceSelector` allows; move the selector there.
