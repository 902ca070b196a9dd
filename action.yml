name: ktconform
description: Hold Kueue and Kubeflow Trainer to their specification, and fail the job if they break it.

inputs:
  cluster:
    description: kind, local or existing.
    default: kind
  kueue:
    description: The Kueue release whose rules apply, or none. Empty is the suite's default.
  trainer:
    description: The Trainer release whose rules apply, or none. Empty is the suite's default.
  jobset:
    description: The JobSet release. Empty follows Trainer.
  kueue-config:
    description: A file with Kueue's configuration, in place of the one that it ships.
  kueue-gates:
    description: Kueue's feature gates, such as `A=true,B=false`.
  trainer-gates:
    description: Trainer's feature gates.
  features:
    description: Your own feature files or folders, one on each line, in place of the suite's.
  profile:
    description: The profiles to run, such as `kueue,topology` or `all`. Empty is the default run.
  shard:
    description: The part of the scenarios to run, such as `2/4`.
  merge:
    description: A folder with a subfolder for each shard's reports. They are merged and judged, and nothing is run.
  baseline:
    description: An earlier report.json. Only what is worse than it fails the job.
  candidate:
    description: The flags that say what is tested, such as `--kueue-binary FILE --kueue-manifests PATH`.
  base:
    description: The like flags for what it must be no worse than. That is run first, and is the baseline.
  explore-minutes:
    description: Explores for this long on a local cluster, in place of a run. A new finding fails the job.
  arguments:
    description: More flags of `ktconform run`, such as `--kueue-image REF`. Quotes group words; nothing is expanded.
  out:
    description: The folder for the reports.
    default: ktconform-report
  artifact:
    description: The name under which the reports are uploaded, different in each job of a matrix. Empty uploads nothing.
    default: ktconform-report

outputs:
  exit-code:
    description: 0 passed, 1 violated, 2 bad input, 3 could not test.
    value: ${{ steps.run.outputs.exit-code }}
  report:
    description: The path of report.json, or of exploration.json; empty if the run wrote none.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
  - id: python
    uses: actions/setup-python@v6
    with:
      python-version: "3.12"
      update-environment: false

  - id: install
    name: Install ktconform
    shell: bash
    env:
      PYTHON: ${{ steps.python.outputs.python-path }}
      CHOICE: ${{ inputs.cluster }} ${{ inputs.kueue }} ${{ inputs.trainer }} ${{ inputs.jobset }} ${{ inputs.profile }}
    run: |
      "$PYTHON" -m venv "$RUNNER_TEMP/ktconform"
      "$RUNNER_TEMP/ktconform/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
      key=$(cat - "$GITHUB_ACTION_PATH/clusters/releases.yaml" <<<"$CHOICE" | sha256sum | cut -c1-24)
      {
        echo "key=ktconform-$RUNNER_OS-$RUNNER_ARCH-$key"
        # Go's own caches are gigabytes, and are not needed once the programs are there.
        echo "paths<<END"
        printf '%s\n' "$RUNNER_TEMP"/ktconform-cache/{tools,programs,manifests,images}
        echo END
      } >>"$GITHUB_OUTPUT"

  - id: restore
    if: ${{ inputs.merge == '' }}
    uses: actions/cache/restore@v5
    with:
      key: ${{ steps.install.outputs.key }}
      path: ${{ steps.install.outputs.paths }}

  - id: run
    name: Run the suite
    shell: bash
    env:
      KTCONFORM_CACHE: ${{ runner.temp }}/ktconform-cache
      CLUSTER: ${{ inputs.cluster }}
      KUEUE: ${{ inputs.kueue }}
      TRAINER: ${{ inputs.trainer }}
      JOBSET: ${{ inputs.jobset }}
      KUEUE_CONFIG: ${{ inputs.kueue-config }}
      KUEUE_GATES: ${{ inputs.kueue-gates }}
      TRAINER_GATES: ${{ inputs.trainer-gates }}
      FEATURES: ${{ inputs.features }}
      PROFILE: ${{ inputs.profile }}
      SHARD: ${{ inputs.shard }}
      MERGE: ${{ inputs.merge }}
      BASELINE: ${{ inputs.baseline }}
      CANDIDATE: ${{ inputs.candidate }}
      BASE: ${{ inputs.base }}
      EXPLORE_MINUTES: ${{ inputs.explore-minutes }}
      ARGUMENTS: ${{ inputs.arguments }}
      OUT: ${{ inputs.out }}
    run: |
      ktconform=$RUNNER_TEMP/ktconform/bin/ktconform
      split() {
        xargs --no-run-if-empty printf '%s\0' <<<"$2" >"$RUNNER_TEMP/ktconform-arguments"
        mapfile -d '' "$1" <"$RUNNER_TEMP/ktconform-arguments"
      }
      declare -a more candidate base
      split more "$ARGUMENTS"
      split candidate "$CANDIDATE"
      split base "$BASE"
      flags=(run --cluster="$CLUSTER")
      if [ -n "$EXPLORE_MINUTES" ]; then flags=(explore --minutes="$EXPLORE_MINUTES"); fi
      flags+=(${KUEUE:+--kueue="$KUEUE"} ${TRAINER:+--trainer="$TRAINER"})
      flags+=(${JOBSET:+--jobset="$JOBSET"} ${KUEUE_CONFIG:+--kueue-config="$KUEUE_CONFIG"} ${SHARD:+--shard="$SHARD"})
      flags+=(${KUEUE_GATES:+--kueue-gates="$KUEUE_GATES"} ${TRAINER_GATES:+--trainer-gates="$TRAINER_GATES"})
      flags+=(${PROFILE:+--profile="$PROFILE"})
      while read -r path; do flags+=(${path:+--features="$path"}); done <<<"$FEATURES"
      if [ -n "$MERGE" ]; then
        mapfile -d '' shards < <(find "$MERGE" -maxdepth 2 -name report.json -print0)
        flags=(merge "${shards[@]}")
      fi
      if [ -n "$BASE" ]; then
        if [ -n "$BASELINE$MERGE$EXPLORE_MINUTES" ]; then
          echo "::error::The input base does not go with baseline, merge or explore-minutes."
          echo "exit-code=2" >>"$GITHUB_OUTPUT"
          exit 2
        fi
        # The base's own violations fail nothing. If it leaves no report, the next run exits 2.
        BASELINE=$OUT-base/report.json
        rm -f -- "$BASELINE"
        "$ktconform" "${flags[@]}" "${more[@]}" "${base[@]}" --out="$OUT-base" || true
      fi
      flags+=(${BASELINE:+--baseline="$BASELINE"})
      code=0
      "$ktconform" "${flags[@]}" "${more[@]}" "${candidate[@]}" --out="$OUT" || code=$?
      echo "exit-code=$code" >>"$GITHUB_OUTPUT"
      if [ "$OUT/exploration.json" -nt "$RUNNER_TEMP/ktconform-arguments" ]; then
        echo "report=$OUT/exploration.json" >>"$GITHUB_OUTPUT"
        echo "The exploration ended with exit code $code. Its page and findings are in the artifact." >>"$GITHUB_STEP_SUMMARY"
      elif [ "$OUT/report.json" -nt "$RUNNER_TEMP/ktconform-arguments" ]; then
        echo "report=$OUT/report.json" >>"$GITHUB_OUTPUT"
        "$ktconform" report --format github -- "$OUT/report.json"
        "$ktconform" report --format markdown -- "$OUT/report.json" >>"$GITHUB_STEP_SUMMARY"
      else
        echo "ktconform ended with exit code $code and no report; the job's log says why." >>"$GITHUB_STEP_SUMMARY"
      fi
      exit "$code"

  # A run with a verdict has fetched all that it needs, even if that verdict fails the job.
  - if: ${{ !cancelled() && inputs.merge == '' && steps.restore.outputs.cache-hit != 'true' && contains(fromJSON('["0", "1"]'), steps.run.outputs.exit-code) }}
    uses: actions/cache/save@v5
    with:
      key: ${{ steps.install.outputs.key }}
      path: ${{ steps.install.outputs.paths }}

  - if: ${{ !cancelled() && inputs.artifact != '' && steps.run.outputs.report != '' }}
    uses: actions/upload-artifact@v6
    with:
      name: ${{ inputs.artifact }}
      path: ${{ inputs.out }}
