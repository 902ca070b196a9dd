# An example to copy. In another repository, name this one and a commit in place of `uses: ./`, and drop the checkouts.
# The calling workflow first uploads two artifacts, `candidate` and `base`. Each holds `manager` and `manifests.yaml`.
name: Gate a pull request

on:
  workflow_call:
    inputs:
      controller:
        description: kueue or trainer
        type: string
        required: true
      release:
        description: The release whose rules apply to both, such as v0.20.0-rc.1
        type: string
        required: true
      explore-minutes:
        description: For how long to explore the candidate. Empty does not.
        type: string
        default: ""

permissions:
  contents: read

env:
  RELEASE: --${{ inputs.controller }}=${{ inputs.release }}
  CANDIDATE: --${{ inputs.controller }}-binary=candidate/manager --${{ inputs.controller }}-manifests=candidate/manifests.yaml
  BASE: --${{ inputs.controller }}-binary=base/manager --${{ inputs.controller }}-manifests=base/manifests.yaml

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/download-artifact@v5
      with:
        pattern: "{candidate,base}"
    - run: chmod +x candidate/manager base/manager
    # The merge gives the verdict, and fails if a shard left no report.
    - uses: ./
      continue-on-error: true
      with:
        cluster: local
        arguments: ${{ env.RELEASE }}
        candidate: ${{ env.CANDIDATE }}
        base: ${{ env.BASE }}
        shard: ${{ matrix.shard }}/4
        artifact: shard-${{ matrix.shard }}

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/download-artifact@v5
      with:
        pattern: shard-*
        path: shards
    - uses: ./
      with:
        merge: shards

  explore:
    if: ${{ inputs.explore-minutes != '' }}
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/download-artifact@v5
      with:
        name: candidate
        path: candidate
    - run: chmod +x candidate/manager
    - uses: ./
      with:
        explore-minutes: ${{ inputs.explore-minutes }}
        arguments: ${{ env.RELEASE }}
        candidate: ${{ env.CANDIDATE }}
        artifact: exploration
