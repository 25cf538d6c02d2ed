#!/usr/bin/env bash
# Builds probity and scores two synthetic agents: oracle has real skill, and parrot has none.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked
target=${CARGO_TARGET_DIR:-$PWD/target}
PATH="$target/release:$PATH"

sample=pipelines/samples/scoreboard
pipelines/scoreboard.sh $sample/runs $sample/prices.csv "$@"
pipelines/scoreboard.sh $sample/runs $sample/prices.csv -o "$target/demo.html" 2> /dev/null
echo "The same with plots: $target/demo.html" >&2
