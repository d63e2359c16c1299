# This workflow has not been run on GitHub.
name: Bevy

on:
  push:
    branches: [main]
    paths: ['bindings/bevy/**', 'client-sync/**']
  pull_request:
    paths: ['bindings/bevy/**', 'client-sync/**']

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --component clippy && rustup default 1.95
      - run: scripts/test-bevy
