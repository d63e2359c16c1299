# This workflow has not been run on GitHub.
name: Test and release

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # The tests on Linux need Debian's packages of Chromium and Firefox, which Ubuntu has only as snaps.
        include:
          - { runner: ubuntu-latest, container: 'rust:1.95-bookworm', command: .ci/run }
          - { runner: windows-latest, container: '', command: scripts/test }
          - { runner: macos-latest, container: '', command: scripts/test }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          # The compatibility checks build the released commit.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup toolchain install 1.95 --component clippy,rustfmt
          rustup default 1.95
      - run: ${{ matrix.command }}

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    strategy:
      matrix:
        runner: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'macOS'
        # The script needs a later bash than Apple's, and Apple's clang has no WebAssembly target.
        run: |
          brew install bash gnu-tar llvm
          echo "$(brew --prefix gnu-tar)/libexec/gnubin" >> "$GITHUB_PATH"
          echo "$(brew --prefix llvm)/bin" >> "$GITHUB_PATH"
      - run: rustup default 1.95
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*

  publish:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*
        env:
          GH_TOKEN: ${{ github.token }}
