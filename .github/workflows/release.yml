# A tag such as v0.1.0 makes a draft release with an archive for each system. Run by hand, it only builds them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
        include:
          # An old C library, so that the programs start on any newer one.
          - system: ubuntu-latest
            container: rust:1.95-bookworm
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install --yes libasound2 libudev1
      - run: release/archive
      - name: Start each program
        run: |
          cd target/archive/courtyard-*/
          ./courtyard --version
          ./courtyard-bot --version
          ./courtyard-server check examples/committee.toml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: |
            target/archive/*.tar.gz
            target/archive/*.zip
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum courtyard-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --title "Courtyard $GITHUB_REF_NAME" courtyard-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
