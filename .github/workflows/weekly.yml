name: Weekly

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  mutants:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: source scripts/lib.sh && ensure_lavapipe && scripts/mutants

  fresh-seeds:
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    timeout-minutes: 90
    env:
      # A failure is repeated by setting this again.
      PROPTEST_RNG_SEED: ${{ github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run tests
      - run: benches/false-alarms --seed "$PROPTEST_RNG_SEED"
