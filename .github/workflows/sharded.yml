# An example to copy. In another repository, name this one and a commit in place of `uses: ./`, and drop the checkouts.
name: Run in shards

on: workflow_dispatch

permissions:
  contents: read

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
    # The merge gives the verdict, and fails if a shard left no report.
    - uses: ./
      continue-on-error: true
      with:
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
