name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        part: [lint, tests, faults, web]
    runs-on: ubuntu-24.04
    # Debian's chromium package has the SwiftShader that the checks use.
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.part }}
      - run: .ci/run ${{ matrix.part }}

  minimum-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install the Rust that Cargo.toml asks for
        run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - uses: Swatinem/rust-cache@v2
      - run: cargo check --workspace --locked

  check:
    strategy:
      fail-fast: false
      matrix:
        what: [install, targets, api]
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          # The API is compared with that of a released commit.
          fetch-depth: 0
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.what }}
      - run: scripts/check-${{ matrix.what }}
