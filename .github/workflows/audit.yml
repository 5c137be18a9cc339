name: Audit

on:
  schedule:
    - cron: "17 5 * * 1"
  pull_request:
    paths: [Cargo.lock, package-lock.json, deny.toml]
  workflow_call:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          node: true
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make audit
