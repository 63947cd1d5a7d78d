name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, name: fettle-linux-x64}
          - {runner: ubuntu-24.04-arm, name: fettle-linux-arm64}
          # Node does not support single executables there, so a failure must not hold back the other files.
          - {runner: macos-15-intel, name: fettle-macos-x64, optional: true}
          - {runner: macos-15, name: fettle-macos-arm64}
    runs-on: ${{ matrix.runner }}
    continue-on-error: ${{ matrix.optional == true }}
    env:
      FILE: build/${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - name: Build
        run: |
          npm run build:executable -- "$FILE"
          cat LICENSE dist/THIRD-PARTY-LICENSES.txt node_modules/jiti/LICENSE "$(dirname "$(command -v node)")/../LICENSE" >"$FILE-licences.txt"
      - name: Try it
        run: |
          "$FILE" localhost -m ping
          cd examples/plugins
          "../../$FILE" playbook site.yml -e "gitconfig=$RUNNER_TEMP/gitconfig"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: build/fettle-*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish the files with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum fettle-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md lists the changes." fettle-* SHA256SUMS
