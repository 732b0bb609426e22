name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: scripts/test
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

  # The tests with the real Codex, keyring and tray need Linux.
  other:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build and run the desktop program
        run: go run ./app/cmd/patchbay version
        env:
          CGO_ENABLED: "1"
      - run: go list ./... | grep -v /app/e2e | xargs go test -tags ci
