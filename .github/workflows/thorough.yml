# The checks that take too long to run on each push.
name: Thorough

on:
  schedule:
    - cron: "41 2 * * 6"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test-full:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          node: true
          java: true
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make test-full

  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: make fuzz
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: fuzz-failures
          path: fuzz/artifacts

  mutants:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: make mutants MUTANTS_ARGS="--shard ${{ matrix.shard }}/4"
