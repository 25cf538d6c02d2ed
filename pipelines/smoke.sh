#!/usr/bin/env bash
# Do this provider's real answers fit this schema? The exit status is 1 if any does not.
#
# usage: smoke.sh SCHEMA PROMPT INPUTS --model NAME [FLAGS FOR ASK]
set -euo pipefail

schema=${1:?name the schema}
prompt=${2:?name the prompt}
inputs=${3:?name the table of inputs}
shift 3

probity ask --prompt "$prompt" --max-degraded 0 "$@" "$inputs" |
  probity parse-verdict --schema "$schema" --max-degraded 0 |
  probity export -q --columns ask.status,parse.status,reply
