# An example to copy. In another repository, name this one and a commit in place of `uses: ./`, and drop the checkout.
name: Gate a candidate

on:
  workflow_dispatch:
    inputs:
      kueue:
        description: The candidate's release, such as v0.20.0-rc.1
        required: true
      image:
        description: The candidate's image
        required: true
      previous:
        description: The release that it must be no worse than
        default: v0.19.2

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false

    # Its own violations do not fail the job. If it leaves no report, the next step does.
    - name: Record the previous release
      uses: ./
      continue-on-error: true
      with:
        kueue: ${{ inputs.previous }}
        out: previous
        artifact: previous

    - name: Hold the candidate to it
      uses: ./
      with:
        kueue: ${{ inputs.kueue }}
        arguments: --kueue-image=${{ inputs.image }}
        baseline: previous/report.json
        out: candidate
        artifact: candidate
