# Set the repository variable FORGE_PARITY_REPO to forge-parity's OWNER/NAME on GitHub.
name: Parity

on: [push, pull_request]

permissions:
  contents: read

jobs:
  parity:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FORGE_PARITY_REPO }}
          path: .forge-parity
      # Build your renderer here.
      - uses: ./.forge-parity
        with:
          producer-cmd: PRODUCER
          arguments: SELECTION
