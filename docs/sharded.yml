# Copy to .github/workflows/parity.yml. Set the variable FORGE_PARITY_GIT to forge-parity's repository,
# and change PLAN and PRODUCER to suit your renderer.
name: Parity

on: [push, pull_request]

permissions:
  contents: read

env:
  PLAN: --case fog direct-light tone-map --producer external
  PRODUCER: ./my-renderer

jobs:
  plan:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --no-default-features --root tools --git "$SOURCE" forge-parity
        env:
          SOURCE: ${{ vars.FORGE_PARITY_GIT }}
      - run: |
          read -ra flags <<<"$PLAN"
          tools/bin/forge-parity generate-manifest "${flags[@]}" --output tools/plan.json
      - uses: actions/upload-artifact@v4
        with:
          name: tools
          path: tools

  shard:
    needs: plan
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tools
          path: tools
      - run: sudo apt-get update && sudo apt-get install -y mesa-vulkan-drivers
      # Build your renderer here.
      - run: |
          chmod +x tools/bin/forge-parity
          tools/bin/forge-parity run --manifest tools/plan.json --producer-cmd "$PRODUCER" \
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --output evidence
        # The verdict is the merge's. A shard that wrote nothing is a gap there.
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: evidence

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: parts
      # Add --expectations FILE to both commands if you have known failures.
      - run: |
          chmod +x parts/tools/bin/forge-parity
          parts/tools/bin/forge-parity merge parts/shard-* --output evidence
          parts/tools/bin/forge-parity validate evidence --manifest parts/tools/plan.json --source-head "$GITHUB_SHA"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: evidence
          path: evidence
