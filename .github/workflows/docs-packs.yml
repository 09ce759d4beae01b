name: Publish packs of the manual

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: write

jobs:
  packs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo install --locked --path rust/cli
      - name: Sync and pack each version
        run: |
          for version in 4.5 4.6 stable latest; do
            export GDLORE_DATA_DIR="$RUNNER_TEMP/$version"
            gdlore docs sync "$version"
            gdlore docs pack "$version" --output "packs/godot-docs-$version.tar.gz"
            gdlore search --version "$version" --scope manual "ray casting"
          done
      - name: Replace the packs of the rolling release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view docs-packs >/dev/null || gh release create docs-packs --prerelease --latest=false \
            --title "Packs of the Godot manual" \
            --notes "Install one with \`gdlore docs sync --from URL\`. Each holds its licence and its origin."
          gh release upload docs-packs packs/*.tar.gz --clobber
