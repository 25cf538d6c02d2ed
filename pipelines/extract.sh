#!/usr/bin/env bash
# Has a model list items from documents, and checks the quote of each. Used by claims.sh and
# strategies.sh.
#
# usage: extract.sh LIST FOLDER DOCUMENTS --model NAME [FLAGS FOR ASK]
#
# FOLDER holds prompt.md, and schema.json with the list LIST, whose items have claim and quote.
# ask runs three times, and --max-calls holds for each. Every item is written, so keep those whose
# ground.grounded is true.
set -euo pipefail

list=${1:?name the list in the schema}
folder=${2:?name the folder with the prompt and the schema}
documents=${3:?name the documents}
shift 3
prompts=$(dirname "$0")/prompts

corpus=$(mktemp)
trap 'rm -f "$corpus"' EXIT
probity ingest --dedupe "$documents" > "$corpus"

parse=(probity parse-verdict --schema "$folder/schema.json")
refused=(--when "ground.status=altered,not_found,trivial")

probity ask --prompt "$folder/prompt.md" "$@" "$corpus" |
  "${parse[@]}" |
  probity ask --prompt "$folder/prompt.md" --when parse.status=degraded "$@" |
  "${parse[@]}" --each "$list" |
  probity ground --docs "$corpus" |
  probity ask --prompt "$prompts/requote.md" --into requote "${refused[@]}" "$@" |
  probity parse-verdict --schema "$prompts/requote.json" --field requote "${refused[@]}" |
  probity ground --docs "$corpus" "${refused[@]}"
