#!/usr/bin/env bash
# Builds probity and scores two synthetic agents: oracle has real skill, and parrot has none.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked
PATH="${CARGO_TARGET_DIR:-$PWD/target}/release:$PATH"

sample=pipelines/samples/scoreboard
pipelines/scoreboard.sh $sample/runs $sample/prices.csv "$@"
