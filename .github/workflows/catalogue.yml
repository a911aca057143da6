# Each week, plays every lab on kind and on minikube with a new seed, runs the slow tests, and builds podlab on macOS.
name: Catalogue

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked
      - run: target/release/podlab lint
      - uses: actions/upload-artifact@v4
        with:
          name: podlab-${{ matrix.os }}
          path: target/release/podlab

  slow-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/test --test podlab -- --ignored --test-threads 500

  verify:
    needs: build
    # A failure on macOS says nothing about the labs.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        provider: [kind, minikube]
        # These clusters cannot be resized, so each size skips the labs that need the other.
        nodes: [1, 2]
        shard: [1, 2, 3, 4]
    env:
      PODLAB_PROVIDER: ${{ matrix.provider }}
      PODLAB_HOME: ${{ github.workspace }}/podlab-state
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: podlab-ubuntu-latest
      - run: chmod +x podlab
      - run: ./podlab cluster up --nodes ${{ matrix.nodes }}
      - run: ./podlab verify --seed ${{ github.run_number }} --shard ${{ matrix.shard }}/4 --junit junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: verify-${{ matrix.provider }}-${{ matrix.nodes }}-${{ matrix.shard }}
          path: |
            junit.xml
            podlab-state/failures
