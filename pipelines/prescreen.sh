#!/usr/bin/env bash
# What should be read first? Writes a backlog in tiers, P0 first.
#
# usage: prescreen.sh BACKLOG BASELINE --model NAME [FLAGS FOR ASK]
#
# BACKLOG is a table with text. BASELINE names its numeric fields that give a mechanical order.
# Items that the model did not score come last, in their own order, with the tier unranked.
set -euo pipefail

backlog=${1:?name the backlog}
baseline=${2:?name the fields of the mechanical order}
shift 2
prompts=$(dirname "$0")/prompts/prescreen

tiers=$(mktemp)
trap 'rm -f "$tiers"' EXIT

probity ask --prompt "$prompts/prompt.md" "$@" "$backlog" |
  probity parse-verdict --schema "$prompts/schema.json" |
  probity score -q tiers > "$tiers"
probity score -q ranks --baseline "$baseline" --top 3 --to table "$tiers" >&2

for tier in P0 P1 P2; do
  probity export -q --to ndjson --where tier=$tier "$tiers"
done
probity normalize -q --where tier=null --set tier=unranked --fields tier "$tiers"
