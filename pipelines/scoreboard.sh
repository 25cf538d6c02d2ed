#!/usr/bin/env bash
# Does each agent beat always saying the same thing?
#
# usage: scoreboard.sh RUNS PRICES [FLAGS FOR EXPORT]
#
# RUNS holds one report for each call, as MODEL/DATE/ASSET.md. PRICES is a table of date, asset
# and close. Copy this script, and change the pattern and the horizons to fit your own runs.
set -euo pipefail

runs=${1:?name the folder of reports}
prices=${2:?name the file of prices}

# A step that fails must not replace an earlier report with an empty one.
scores=$(mktemp)
trap 'rm -f "$scores"' EXIT

probity ingest "$runs" --path '{model}/{date}/{asset}.md' |
  probity parse-verdict |
  probity resolve --prices "$prices" --horizon 7d,30d |
  probity score verdicts,calibration --by model > "$scores"
probity export "${@:3}" "$scores"
