# Builds the programs for each platform, packs them, and installs the packages on each system.
# A version's tag also drafts a release. Nothing is published: a person does that, as docs/install.md says.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # Once, so that every hub serves the same bytes and only this job needs clang.
  bridge:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends clang llvm
      - run: cargo build --locked --release --package vtable-hub
      - run: target/release/vtable-hub package-parts | jq --join-output .script > bridge.js
      - if: github.ref_type == 'tag'
        name: The tag must name the version
        run: test "$(target/release/vtable-hub --version)" = "vtable-hub ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: bridge
          path: bridge.js

  programs:
    needs: bridge
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15 }
          - { platform: darwin-arm64, runner: macos-15 }
          # With MinGW, like the build that `make test-windows` tests.
          - { platform: win32-x64, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: bridge
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.platform == 'win32-x64'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64
      - run: node scripts/build-programs.js --only ${{ matrix.platform }}
        env:
          VTABLE_BRIDGE_SCRIPT: ${{ github.workspace }}/bridge.js
      - uses: actions/upload-artifact@v4
        with:
          name: programs-${{ matrix.platform }}
          # Paths are kept from the first wildcard on, so each platform has its own folder.
          path: |
            target/*/release/vtable-hub*
            target/*/release/vtable-shim*
            !target/*/release/*.d
          if-no-files-found: error

  pack:
    needs: programs
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          pattern: programs-*
          merge-multiple: true
          path: target
      # Cargo lists the crates whose licences are shipped.
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm ci --ignore-scripts && npm run build
      - run: node scripts/dist.js linux-arm64 darwin-x64 darwin-arm64 win32-x64
      - run: scripts/check-dist.sh npm && scripts/check-dist.sh archive
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist

  install:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: target/dist
      - run: node scripts/check-install.js

  draft:
    if: github.ref_type == 'tag'
    needs: install
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - run: sha256sum -- *.tgz *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *.tgz *.tar.gz SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
