# A tag such as v0.1.0 builds the files of a release on each system, and attaches them to a draft.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - name: Keep line endings, so that every system packs the same bytes
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Choose the compiler
        run: rustup toolchain install 1.96.0 --target wasm32-unknown-unknown && rustup default 1.96.0
      - name: Package
        env:
          CRX_KEY: ${{ secrets.CRX_KEY }}
          STORE_IDS: ${{ vars.STORE_IDS }}
          BRIDGE_ORIGINS: ${{ vars.BRIDGE_ORIGINS }}
        run: |
          flags=()
          for id in $STORE_IDS; do flags+=(--extension-id "$id"); done
          for origin in $BRIDGE_ORIGINS; do flags+=(--bridge-origin "$origin"); done
          if [ -n "$CRX_KEY" ]; then
            printf '%s\n' "$CRX_KEY" > "$RUNNER_TEMP/key.pem"
            flags+=(--key "$RUNNER_TEMP/key.pem" --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download")
          fi
          ./build.sh package "${flags[@]}"
      - name: Keep the extension of one system only
        if: runner.os != 'Linux'
        run: rm -f dist/package/{*.zip,*.crx,updates.xml}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            dist/package/tabreins-*
            dist/package/updates.xml

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - name: Draft the release
        working-directory: release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
