#!/usr/bin/env bash
# Lets a committee vote on an asset's grounded claims, and writes the points of its briefing.
#
# usage: committee.sh CLAIMS ASSET SNAPSHOTS --model NAME [FLAGS FOR ASK]
#
# CLAIMS is the output of claims.sh. The ballots and the verdict are added to SNAPSHOTS, for
# replay.sh. EXTRA_SEATS=yes seats the source audit and the execution cost too. ask runs twice,
# and --max-calls holds for each.
set -euo pipefail

claims=${1:?name the table of claims}
asset=${2:?name the asset}
snapshots=${3:?name the file of snapshots}
shift 3
prompts=$(dirname "$0")/prompts/committee
now=$(date -u +%Y-%m-%dT%H:%M:%SZ)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

probity export -q --where ground.grounded=true --where "assets=$asset" --to ndjson \
  --columns id,author,date,stance,claim,quote "$claims" |
  probity normalize -q --rename id=document,date=written,quote=words --fields claim > "$work/claims"
[[ -s $work/claims ]] || { echo "committee.sh: no grounded claim is about $asset" >&2; exit 2; }
meeting=(--set "asset=$asset" --set "date=${now%T*}" --set "recorded_at=$now")

probity normalize -q --fields claim "${meeting[@]}" --set "extra_seats=${EXTRA_SEATS:-no}" "$work/claims" |
  probity ask --by asset --seats "$prompts/seats.toml" "$@" |
  probity parse-verdict --schema "$prompts/ballot.json" > "$work/ballots"
probity vote --by asset --require counter_evidence,risks,invalidation,evidence --warn warning "$work/ballots" |
  probity normalize -q --set seat=committee > "$work/verdict"
cat "$work/ballots" "$work/verdict" >> "$snapshots"
probity export -q --columns seat,verdict,confidence,vote.consensus "$work/ballots" "$work/verdict" >&2
if grep -q '"vote":{"status":"degraded"' "$work/verdict"; then
  echo "committee.sh: no seat answered, so there is no briefing" >&2
  exit 1
fi

# The briefing may quote only what the committee saw. A point's ground.doc_id numbers the claim.
probity export -q --to ndjson --columns words "$work/claims" |
  awk '{ sub(/^\{"words"/, "{\"id\":\"claim " NR "\",\"text\""); print }' > "$work/quotes"
probity normalize -q --fields claim "${meeting[@]}" "$work/claims" "$work/ballots" "$work/verdict" |
  probity ask --by asset --prompt "$prompts/briefing.md" "$@" |
  probity parse-verdict --schema "$prompts/briefing.json" --each points |
  probity ground --docs "$work/quotes"
