name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95.0
      # One test mounts a small disk, in a namespace of its own.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test

  package:
    strategy:
      matrix:
        # No newer than the rented servers' Ubuntu, or the binary would not find its C library there.
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95.0
      - run: scripts/package
      - uses: actions/upload-artifact@v6
        with:
          name: muster-${{ matrix.os }}
          path: dist/
