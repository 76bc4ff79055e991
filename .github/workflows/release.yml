# A tag such as v0.1.0 builds the files of a release on each system, tries them, and attaches them to a draft.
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
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, platform: x86_64-linux, demo: true }
          # Google makes no Chrome for this runner.
          - { os: ubuntu-22.04-arm, platform: aarch64-linux, demo: false }
          - { os: macos-latest, platform: aarch64-macos, demo: true }
          - { os: macos-15-intel, platform: x86_64-macos, demo: true }
          - { os: windows-latest, platform: x86_64-windows, demo: true }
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
      - name: Do the demo task with the packaged binary
        if: matrix.demo
        env:
          PLATFORM: ${{ matrix.platform }}
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
          TABREINS_DIST: ${{ runner.temp }}/demo
        run: |
          mkdir "$TABREINS_DIST"
          cp dist/package/tabreins-*-"$PLATFORM$SUFFIX" "$TABREINS_DIST/tabreins$SUFFIX"
          npm ci --no-audit --no-fund
          node tests/demo/run.mjs --browser chrome
      - name: Keep what is the same on every system from one only
        if: matrix.platform != 'x86_64-linux'
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          rm -f dist/package/{*.zip,*.crx,updates.xml,server.json} "dist/package/tabreins-$version.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          if-no-files-found: error
          path: |
            dist/package/*
            !dist/package/SHA256SUMS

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
