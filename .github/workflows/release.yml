name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The platforms are named as Node.js names them.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      # The cases and the calibration are built in, and hashed.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.platform }}
          path: wheels
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/${{ matrix.target }}/release/forge-parity${{ matrix.suffix }}
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: "{linux,darwin,win32}-*"
          path: binaries
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - run: |
          scripts/pack-npm binaries dist
          for folder in binaries/*; do
            chmod +x "$folder"/*
            cp LICENSE-* "$folder"
            tar -czf "dist/forge-parity-${folder#binaries/}.tar.gz" -C "$folder" .
          done
          (cd dist && sha256sum -- * >../SHA256SUMS) && mv SHA256SUMS dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
      - if: ${{ github.ref_type == 'tag' }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag dist/*
        env:
          GH_TOKEN: ${{ github.token }}
