#!/usr/bin/env bash
# Who claimed what? Writes one record for each claim in some documents, with its quote checked.
#
# usage: claims.sh DOCUMENTS --model NAME [FLAGS FOR ASK]
#
# ask runs three times, and --max-calls holds for each.
set -euo pipefail
here=$(dirname "$0")

"$here/extract.sh" claims "$here/prompts/claims" "$@"
