name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GOFLAGS: -trimpath

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version in FyneApp.toml
        run: |
          source packaging/common.sh
          test "$GITHUB_REF_NAME" = "v$VERSION"

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  package:
    needs: test
    strategy:
      matrix:
        # Linux builds in a container of Ubuntu 22.04, so that its glibc is old enough for others.
        include:
          - {os: ubuntu-24.04, container: "buildpack-deps:jammy", kinds: linux windows headless}
          - {os: ubuntu-24.04-arm, container: "buildpack-deps:jammy", kinds: linux}
          - {os: macos-15, kinds: macos}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - name: Let git read the checkout, which belongs to a user outside the container
        if: matrix.container
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false

      - name: Import Apple's credentials, if the repository has them
        if: runner.os == 'macOS'
        run: packaging/macos/import-credentials.sh
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          NOTARY_ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}

      - name: Import the Windows certificate, if the repository has one
        if: contains(matrix.kinds, 'windows')
        run: |
          if [ -n "$CERTIFICATE" ]; then
            base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/windows.p12"
            echo "WINDOWS_CERTIFICATE=$RUNNER_TEMP/windows.p12" >>"$GITHUB_ENV"
          fi
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}

      - run: scripts/package ${{ matrix.kinds }}
        env:
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            dist
            !dist/SHA256SUMS
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: (cd dist && sha256sum -- *) >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
