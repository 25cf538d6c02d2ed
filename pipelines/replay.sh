#!/usr/bin/env bash
# Which seats were right, and did the committee beat them?
#
# usage: replay.sh SNAPSHOTS PRICES [FLAGS FOR EXPORT]
#
# SNAPSHOTS is the file that committee.sh keeps. PRICES is a table of date, asset and close.
set -euo pipefail

snapshots=${1:?name the file of snapshots}
prices=${2:?name the file of prices}

scores=$(mktemp)
trap 'rm -f "$scores"' EXIT

# The committee's rows repeat its seats' question, so a pooled row would count each twice.
probity resolve --prices "$prices" --horizon 30d "$snapshots" |
  probity score --by seat |
  grep -v '"seat":"\*"' > "$scores"
probity export "${@:3}" "$scores"
