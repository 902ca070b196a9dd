usage() {
  cat <<'END'
usage: bash runbook.sh --context NAME [OPTION]... [back]

Backs up, pauses GitOps sync, holds the queues, pauses the TrainJobs that need it, has you install each release,
repairs those jobs, resumes what it paused, and checks. `back` goes to the old releases in the same way, or, if none
has been replaced yet, only resumes. It stops at the first error, and goes on from there when it is run again.

  --context NAME          the kubeconfig context; there is no default
  --state DIR             for the backup and what has been done (default: ./runbook-state)
  --installer PROGRAM     is run as `PROGRAM kueue v0.19.2 CONTEXT`, where the script would stop and ask you
  --unrehearsed treat     pauses and repairs the TrainJobs that the rehearsal did not see too; `leave` does not
  --any-tag               does not hold the controllers' image tags to the releases, for a vendor's builds
  --timeout SECONDS       for each wait (default: 1800)

Exit code: 0 done, 1 stopped by an error, 2 bad arguments, 3 your turn: install what it says and run it again.
END
}

set -euo pipefail
umask 077
export LC_ALL=C
context='' state=runbook-state installer='' unrehearsed='' any_tag='' timeout=1800 direction=forward

TRAINJOBS=trainjobs.trainer.kubeflow.org JOBSETS=jobsets.jobset.x-k8s.io WORKLOADS=workloads.kueue.x-k8s.io
QUEUES=clusterqueues.kueue.x-k8s.io ARGO=applications.argoproj.io FLUX=kustomizations.kustomize.toolkit.fluxcd.io
GROUPS_AT_STAKE='kueue[.]x-k8s[.]io|trainer[.]kubeflow[.]org|jobset[.]x-k8s[.]io'
ID='{.metadata.namespace}/{.metadata.name}'

say() { printf '%s\n' "$*"; }
fail() { printf 'Stopped: %s\n' "$*" >&2; exit 1; }
misused() { usage >&2; printf '\n%s\n' "$*" >&2; exit 2; }
is_done() { [ -e "$state/done/$1" ]; }
mark() { : >"$state/done/$1"; }
once() { is_done "$direction-$1" || { "$1"; mark "$direction-$1"; }; }
has() { grep -q "^$1 " "$now/crds"; }
save() { mv "$now/$1" "$state/$1"; }

# k ARGUMENTS: kubectl. It is never called in a pipe or a subshell, where its failure would not end the script.
k() { kubectl --context="$context" --cache-dir="$now/cache" "$@" </dev/null || fail "kubectl $1 failed."; }

# list RESOURCE TEMPLATE [ARGUMENTS]: a line for each object; none if the resource is that of an absent CRD.
list() {
  case $1 in *.*.*) has "$1" || return 0 ;; esac
  k get "$1" --all-namespaces "${@:3}" -o "jsonpath={range .items[*]}$2{'\n'}{end}"
}

# with_each FILE VERB RESOURCE ARGUMENTS: kubectl on the objects of a file, which has NAMESPACE/NAME on each line.
with_each() {
  awk -F/ '{ names[$1] = names[$1] " " $2 } END { for (each in names) print each "/" names[each] }' "$1" >"$now/batches"
  while IFS=/ read -r namespace names; do
    # shellcheck disable=SC2086
    k "$2" "$3" --namespace="$namespace" "${@:4}" -- $names
  done <"$now/batches"
}
patch_each() { with_each "$1" patch "$2" --field-manager=ktconform-runbook --type=merge --patch="$3"; }

# among LIST FILE: the lines of FILE whose first word is in LIST. `beyond` gives the others.
among() { awk 'FILENAME == ARGV[1] { listed[$1]; next } $1 in listed' "$1" "$2"; }
beyond() { awk 'FILENAME == ARGV[1] { listed[$1]; next } !($1 in listed)' "$1" "$2"; }

# await WHAT FUNCTION: until the function, which prints what is still in the way, prints nothing.
await() {
  local end=$((SECONDS + timeout))
  while "$2" >"$now/in-the-way"; [ -s "$now/in-the-way" ]; do
    [ "$SECONDS" -lt "$end" ] || fail "after $timeout s, $1: $(head -n 20 "$now/in-the-way" | paste -s -d , -)"
    sleep 1
  done
}

# survey: $now/jobs gets, for each TrainJob that has not ended, NAMESPACE/NAME WORKLOAD PAUSED QUOTA PODS.
# The canaries by which ktconform knows that a controller is alive are left out.
survey() {
  local condition='{.status.conditions[?(@.type=="TYPE")].status}' owner='.metadata.ownerReferences[0]'
  {
    list $TRAINJOBS "job|$ID|{.spec.suspend}|${condition/TYPE/Complete}${condition/TYPE/Failed}"
    list $WORKLOADS "{$owner.kind}|{.metadata.namespace}/{$owner.name}|{.metadata.name}|{.spec.active}|${condition/TYPE/Finished}|${condition/TYPE/QuotaReserved}|${condition/TYPE/Admitted}"
    list pods 'pod|{.metadata.namespace}/{.metadata.labels.jobset\.sigs\.k8s\.io/jobset-name}|{.status.phase}' \
      --selector=jobset.sigs.k8s.io/jobset-name
  } >"$now/seen"
  awk -F'|' '
    $1 == "job" && $4 !~ /True/ && $2 !~ /\/ktconform-canary-/ { paused[$2] = $3 == "true"; workload[$2] = "-"; quota[$2] = "-" }
    $1 == "TrainJob" && ($2 in workload) && $5 != "True" {
      workload[$2] = $3; paused[$2] = $4 == "false"
      quota[$2] = $7 == "True" ? "admitted" : $6 == "True" ? "reserved" : "none"
    }
    $1 == "pod" && $3 != "Succeeded" && $3 != "Failed" { pods[$2]++ }
    END { for (job in workload) print job, workload[job], (paused[job] ? "paused" : "active"), quota[job], pods[job] + 0 }
  ' "$now/seen" | sort >"$now/jobs"
}

# deployments CONTROLLER RELEASE: $now/deployments gets those that run it.
deployments() {
  local image
  image="(^|[ /])$(image_of "$1"):${2//./[.]}(@| |\$)"
  list deployments "$ID {.spec.template.spec.containers[*].image}" >"$now/images"
  awk -v image="$image" '$0 ~ image { print $1 }' "$now/images" >"$now/deployments"
}

check_start() {
  local name release
  while read -r name release; do
    deployments "$name" "$release"
    [ -s "$now/deployments" ] || [ -n "$any_tag" ] ||
      fail "no Deployment runs $name $release, from which the upgrade was rehearsed. With other tags, add --any-tag."
  done <<<"$RUNNING"
  if [ -n "$CONVERTS" ]; then
    list $TRAINJOBS "$ID {.spec.trainer.numProcPerNode}" >"$now/processes"
    awk -v kind=$TRAINJOBS '$1 == kind { print $2 }' <<<"$DELETE" >"$now/doomed"
    beyond "$now/doomed" "$now/processes" | awk '$2 ~ /[^0-9]/ { print $1 }' >"$now/stalling"
    [ ! -s "$now/stalling" ] ||
      fail "the new controllers cannot read the numProcPerNode of these, so delete them: $(paste -s -d , "$now/stalling")"
  fi
}

# choose_jobs: notes which TrainJobs are treated, which their owners have paused, and which are unwell already.
choose_jobs() {
  survey
  say "$REHEARSED" >"$now/rehearsed"
  say "$PAUSE" >"$now/named"
  beyond "$now/rehearsed" "$now/jobs" | cut -d ' ' -f 1 >"$now/others"
  if [ -n "$PAUSE" ] && [ -s "$now/others" ] && [ -z "$unrehearsed" ]; then
    fail "these TrainJobs were not rehearsed: $(head -n 20 "$now/others" | paste -s -d , -). Rehearse again, or choose with --unrehearsed."
  fi
  [ "$unrehearsed" != treat ] || cat "$now/others" >>"$now/named"
  awk '$3 == "paused" { print $1 }' "$now/jobs" >"$state/paused-by-owners"
  awk '$2 != "-" { print $1 }' "$now/jobs" >"$state/queued"
  among "$now/named" "$now/jobs" | cut -d ' ' -f 1 >"$state/treated"
  unwell_jobs >"$now/unwell"
  beyond "$state/treated" "$now/unwell" >"$state/unwell-before"
}

back_up() {
  local resource
  say "Backing up to $state/backup, which holds your jobs' environment values"
  mkdir -p "$state/backup"
  awk -v groups="$GROUPS_AT_STAKE" '$1 ~ groups { print $1 }' "$now/crds" >"$now/resources"
  while read -r resource; do
    k get "$resource" --all-namespaces -o yaml >"$state/backup/$resource.yaml"
  done <"$now/resources"
}

# pause_sync: for whatever syncs the controllers, the queues or the jobs, and for Applications that sync others.
pause_sync() {
  local application policy
  list $ARGO "$ID{'\t'}{.spec.syncPolicy.automated}{'\t'}{.status.resources[*]['group','name']}" >"$now/argo"
  awk -F'\t' -v groups="$GROUPS_AT_STAKE|argoproj[.]io" '$2 != "" && $3 ~ groups { print $1, $2 }' "$now/argo" >"$now/syncing"
  beyond "$state/argo" "$now/syncing" >"$now/more" && cat "$now/more" >>"$state/argo"
  cut -d ' ' -f 1 "$now/syncing" >"$now/names"
  patch_each "$now/names" $ARGO '{"spec":{"syncPolicy":{"automated":null}}}'
  list $FLUX "$ID{'\t'}{.spec.suspend}{'\t'}{.status.inventory.entries[*].id}" >"$now/flux"
  awk -F'\t' -v groups="$GROUPS_AT_STAKE" '$2 != "true" && $3 ~ groups { print $1 }' "$now/flux" >"$now/names"
  beyond "$state/flux" "$now/names" >"$now/more" && cat "$now/more" >>"$state/flux"
  patch_each "$now/names" $FLUX '{"spec":{"suspend":true}}'
}

resume_sync() {
  local application policy
  while read -r application policy; do
    say "$application" >"$now/names"
    patch_each "$now/names" $ARGO "{\"spec\":{\"syncPolicy\":{\"automated\":$policy}}}"
  done <"$state/argo"
  patch_each "$state/flux" $FLUX '{"spec":{"suspend":false}}'
  : >"$state/argo"
  : >"$state/flux"
}

admitting_queues() {
  list $QUEUES "$ID {.status.conditions[?(@.type==\"Active\")].status}" >"$now/queues"
  awk '$2 == "True" { print $1 }' "$now/queues"
}

hold_queues() {
  list $QUEUES "$ID {.spec.stopPolicy}" >"$now/queues"
  awk '$2 !~ /^Hold/ { print $1 }' "$now/queues" >"$now/names"
  beyond "$state/held" "$now/names" >"$now/more" && cat "$now/more" >>"$state/held"
  patch_each "$now/names" $QUEUES '{"spec":{"stopPolicy":"Hold"}}'
  await 'these queues still admit' admitting_queues
}

release_queues() {
  list $QUEUES "$ID" >"$now/queues"
  among "$state/held" "$now/queues" >"$now/names"
  patch_each "$now/names" $QUEUES '{"spec":{"stopPolicy":"None"}}'
  : >"$state/held"
}

# set_jobs LIST paused|active: on the Workload, or on the TrainJob itself if Kueue does not queue it.
set_jobs() {
  local active=true suspend=false
  [ "$2" = active ] || active=false suspend=true
  survey
  among "$1" "$now/jobs" | awk -v wanted="$2" '$3 != wanted' >"$now/changing"
  awk '$2 != "-" { sub(/\/.*/, "/" $2, $1); print $1 }' "$now/changing" >"$now/names"
  patch_each "$now/names" $WORKLOADS "{\"spec\":{\"active\":$active}}"
  beyond "$state/queued" "$now/changing" | cut -d ' ' -f 1 >"$now/names"
  patch_each "$now/names" $TRAINJOBS "{\"spec\":{\"suspend\":$suspend}}"
}

running_jobs() {
  survey
  among "$state/treated" "$now/jobs" | awk '$5 > 0 || $4 == "admitted" || $4 == "reserved" { print $1 }'
}

# come_to_rest: is repeated on every run, as a sync or an owner may have undone it since the last.
come_to_rest() {
  pause_sync
  [ -s "$state/treated" ] || [ -n "$DELETE" ] || return 0
  hold_queues
  set_jobs "$state/treated" paused
  await 'these TrainJobs still have Pods or quota' running_jobs
}

delete_stalling() {
  local resource object
  while read -r resource object; do
    [ -z "$resource" ] || k delete "$resource" --namespace="${object%/*}" --ignore-not-found -- "${object#*/}"
  done <<<"$DELETE"
}

# save_overrides: each job's own overrides, as the patch that writes them for the new Trainer and for the old one.
save_overrides() {
  [ -n "$CONVERTS" ] || return 0
  list $TRAINJOBS "job{'\t'}$ID{'\t'}{.metadata.annotations.kueue\.x-k8s\.io/trainjob-override-idx}{'\t'}{.spec.labels}{'\t'}{.spec.annotations}{'\t'}{.spec.runtimePatches}{range .spec.podTemplateOverrides[*]}{'\n'}override{'\t'}{.targetJobs}{'\t'}{.metadata}{'\t'}{.spec}{end}" >"$now/overrides"
  awk -F'\t' -v queued="$state/queued" -v forward="$now/forward-patches" -v back="$now/back-patches" '
    function joined(a, b) { return a (a != "" && b != "" ? "," : "") b }
    function field(name, value) { return value == "" || value == "{}" ? "" : "\"" name "\":" value }
    function entry(template) { return "{\"manager\":\"example.com/user-" ++count "\",\"trainingRuntimeSpec\":{\"template\":" template "}}" }
    function finish() {
      if (job == "") return
      if (metadata != "") new = joined(new, entry("{\"metadata\":{" metadata "}}"))
      if ((job in is_queued) && new !~ /"manager":"kueue[.]x-k8s[.]io\/manager"/)
        new = joined(new, "{\"manager\":\"kueue.x-k8s.io/manager\",\"trainingRuntimeSpec\":{\"template\":{\"spec\":{}}}}")
      if (new != "") print job, "{\"spec\":{\"runtimePatches\":[" new "]}}" > forward
      if (old metadata != "") print job, "{\"spec\":{" joined(old == "" ? "" : field("podTemplateOverrides", "[" old "]"), metadata) "}}" > back
    }
    BEGIN { while ((getline line < queued) > 0) is_queued[line]; printf "" > forward; printf "" > back }
    $1 == "job" {
      finish(); job = $2; first_of_kueue = $3; place = count = 0; old = ""; new = substr($6, 2, length($6) - 2)
      if ((job in is_queued) && sub(/"kueue[.]x-k8s[.]io\/queue-name":"[^"]*",?/, "", $4)) sub(/,}$/, "}", $4)
      metadata = joined(field("labels", $4), field("annotations", $5))
    }
    $1 == "override" && !(first_of_kueue != "" && place++ >= first_of_kueue + 0) && $3 !~ /"kueue[.]x-k8s[.]io\/podset":/ {
      pod = joined(field("metadata", $3), field("spec", $4)); jobs = ""
      for (rest = $2; match(rest, /"name":"[^"]*"/); rest = substr(rest, RSTART + RLENGTH))
        jobs = joined(jobs, "{" substr(rest, RSTART, RLENGTH) ",\"template\":{\"spec\":{\"template\":{" pod "}}}}")
      new = joined(new, entry("{\"spec\":{\"replicatedJobs\":[" jobs "]}}"))
      old = joined(old, "{" joined(field("targetJobs", $2), pod) "}")
    }
    END { finish() }
  ' "$now/overrides"
  save forward-patches
  save back-patches
}

# hand_over NUMBER RELEASES NOTE: has the releases installed, which are a controller and a tag on each line.
hand_over() {
  local name release deployment ask
  ask="Now install $(paste -s -d , - <<<"$2" | sed 's/,/, then /g'), in the way that you installed the present release."
  if ! is_done "$direction-asked-$1"; then
    mark "$direction-asked-$1"
    say "$ask${3:+$'\n'$3}"
    [ -n "$installer" ] || { say 'Let nobody submit a TrainJob meanwhile. Then run this again.'; exit 3; }
  fi
  is_done "$direction-installed-$1" && return
  while read -r name release; do
    [ -z "$installer" ] || "$installer" "$name" "$release" "$context" </dev/null || fail "the installer failed on $name $release."
    deployments "$name" "$release"
    [ -s "$now/deployments" ] || [ -n "$any_tag" ] || { say "No Deployment runs $name $release yet. $ask${3:+$'\n'$3}"; exit 3; }
    while read -r deployment; do
      k rollout status deployment --namespace="${deployment%/*}" --timeout="${timeout}s" -- "${deployment#*/}"
    done <"$now/deployments"
  done <<<"$2"
  mark "$direction-installed-$1"
}

write_overrides() {
  local job patch
  [ -n "$CONVERTS" ] || return 0
  survey
  among "$state/treated" "$now/jobs" >"$now/open"
  among "$now/open" "$state/$direction-patches" >"$now/patches"
  while read -r job patch; do
    say "$patch" >"$now/patch.json"
    k patch $TRAINJOBS --namespace="${job%/*}" --field-manager=ktconform-runbook --type=merge --patch-file="$now/patch.json" -- "${job#*/}"
  done <"$now/patches"
}

unbuilt_jobs() {
  survey
  list $JOBSETS "$ID" >"$now/jobsets"
  among "$state/treated" "$now/jobs" >"$now/open"
  beyond "$now/jobsets" "$now/open" | cut -d ' ' -f 1
  among "$state/queued" "$now/open" | awk '$2 == "-" { print $1 }'
}

# rebuild: Trainer cannot change a JobSet that the other release made, so it is deleted, with its Jobs.
rebuild() {
  [ -s "$state/treated" ] || return 0
  list jobs '{.metadata.namespace}/{.metadata.ownerReferences[?(@.kind=="JobSet")].name} '"$ID" >"$now/parts"
  among "$state/treated" "$now/parts" | cut -d ' ' -f 2 >"$now/old-parts"
  survey
  among "$state/treated" "$now/jobs" | cut -d ' ' -f 1 >"$now/names"
  with_each "$now/names" delete $JOBSETS --ignore-not-found --wait=false
  with_each "$now/old-parts" delete jobs --ignore-not-found --wait=false
  await 'these TrainJobs have no new JobSet, or no Workload' unbuilt_jobs
  # A write cuts short the back-off of a controller whose own writes have been failing.
  local woken="{\"metadata\":{\"annotations\":{\"ktconform.example/woken\":\"$direction\"}}}"
  cut -d ' ' -f 1 "$now/open" >"$now/names"
  patch_each "$now/names" $JOBSETS "$woken"
  awk '$2 != "-" { sub(/\/.*/, "/" $2, $1); print $1 }' "$now/open" >"$now/names"
  patch_each "$now/names" $WORKLOADS "$woken"
}

resume() {
  among "$state/paused-by-owners" "$state/treated" >"$now/staying"
  beyond "$state/paused-by-owners" "$state/treated" >"$now/resuming"
  [ ! -s "$now/staying" ] || set_jobs "$now/staying" paused
  [ ! -s "$now/resuming" ] || set_jobs "$now/resuming" active
  release_queues
}

# unwell_jobs: those that have quota and no Pod, or Pods that they should not have.
unwell_jobs() {
  awk '
    $5 > 0 && ($3 == "paused" || $4 == "none") { print $1, "has Pods without quota" }
    $5 == 0 && $3 == "active" && ($4 == "admitted" || $2 == "-") { print $1, "has no Pod" }
  ' "$now/jobs"
}

# ailing: also waits for Kueue to have looked at each resumed job, for 20 s, as one behind a StrictFIFO head never is.
ailing() {
  survey
  unwell_jobs >"$now/unwell"
  beyond "$state/unwell-before" "$now/unwell"
  if [ "$SECONDS" -lt "$decided_by" ]; then
    list $WORKLOADS '{.metadata.namespace}/{.metadata.ownerReferences[0].name} {.status.conditions[?(@.type=="QuotaReserved")].message}' >"$now/reasons"
    among "$state/treated" "$now/jobs" | awk '$3 == "active" && $4 == "none"' >"$now/waiting"
    among "$now/waiting" "$now/reasons" | awk '!/couldn.t assign|insufficient|topology/ { print $1, "is undecided" }'
  fi
}

check() {
  decided_by=$((SECONDS + (timeout < 40 ? timeout / 2 : 20)))
  await 'these TrainJobs are unwell' ailing
  awk '{ print "  " $1 ": " ($5 > 0 ? "running" : $3 == "paused" ? "paused" : $4 == "admitted" || $2 == "-" ? "has no Pod, as before" : "waits for quota") }' "$now/jobs"
}

finish() {
  once resume
  check
  resume_sync
  mark "$direction-finished"
}

forward() {
  ! is_done back-begun || fail "the way back has been taken. To upgrade again, give a new --state."
  once check_start
  once choose_jobs
  once back_up
  is_done forward-rebuild || come_to_rest
  once delete_stalling
  once save_overrides
  upgrades
  once write_overrides
  once rebuild
  finish
  [ -z "$DELETE" ] || say "Submit these anew, from corrected manifests:"$'\n'"$DELETE"
  say 'The upgrade is done.'
}

# remove_webhooks: those that only the new releases serve. Applying the old manifests leaves them, and they fail writes.
remove_webhooks() {
  local controller webhooks
  while read -r controller webhooks; do
    [[ $'\n'$1 != *$'\n'"$controller "* ]] || k delete --ignore-not-found -- "$webhooks"
  done <<<"$NEW_WEBHOOKS"
}

# roll_back NUMBER RELEASES: undoes that step of the upgrade, if it was begun.
roll_back() {
  is_done "forward-asked-$1" || return 0
  hand_over "$1" "$2" 'Take its earlier configuration. Never `helm rollback` past a CRD: that deletes its objects.'
  remove_webhooks "$2"
}

back() {
  is_done forward-choose_jobs || fail "$state has no record of an upgrade."
  mark back-begun
  ! is_done forward-resume || once choose_jobs
  if is_done forward-asked-1; then
    is_done back-rebuild || come_to_rest
    rollbacks
    once write_overrides
    once rebuild
  fi
  finish
  ! is_done forward-delete_stalling || [ -z "$DELETE" ] || say "These were deleted, and are in the backup:"$'\n'"$DELETE"
  say 'The cluster is back on the old releases.'
}

while [ $# -gt 0 ]; do
  case $1 in
  --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
  --context | --state | --installer | --unrehearsed | --timeout)
    [ $# -gt 1 ] || misused "$1 needs a value."
    printf -v "${1#--}" %s "$2"
    shift 2 ;;
  --any-tag) any_tag=yes; shift ;;
  back) direction=back; shift ;;
  -h | --help) usage; exit ;;
  *) misused "Unknown argument: $1" ;;
  esac
done
[ -n "$context" ] || misused 'Say with --context which cluster to change.'
[[ $timeout =~ ^[1-9][0-9]*$ ]] || misused '--timeout is a number of seconds.'
[[ $unrehearsed =~ ^(treat|leave)?$ ]] || misused '--unrehearsed is treat or leave.'
case $state in /*) ;; *) state=$PWD/$state ;; esac

mkdir -p "$state/done"
now=$(mktemp -d "$state/now.XXXXXX")
trap 'rm -rf "$now"' EXIT
touch "$state/held" "$state/argo" "$state/flux"
k get namespace kube-system -o "jsonpath={.metadata.uid} $RELEASES{'\n'}" >"$now/cluster"
[ ! -e "$state/cluster" ] || cmp -s "$now/cluster" "$state/cluster" || fail "$state is of another cluster or upgrade. Give a new --state."
save cluster
k get customresourcedefinitions --no-headers >"$now/crds"
"$direction"
