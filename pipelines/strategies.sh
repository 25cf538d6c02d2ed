#!/usr/bin/env bash
# Writes one record for each entry, exit or risk rule in some documents, with its quote checked.
#
# usage: strategies.sh DOCUMENTS --model NAME [FLAGS FOR ASK]
#
# ask runs three times, and --max-calls holds for each.
set -euo pipefail
here=$(dirname "$0")

"$here/extract.sh" rules "$here/prompts/strategies" "$@"
