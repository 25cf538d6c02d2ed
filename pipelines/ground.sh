#!/usr/bin/env bash
# Did the quotes exist?
#
# usage: ground.sh DOCUMENTS CLAIMS [FLAGS FOR EXPORT]
#
# DOCUMENTS is a folder. CLAIMS is a table of quote and doc_id, the document's path in that folder.
# With FAIL_UNDER=0.9, the exit status is 1 when a smaller share of the quotes is grounded.
set -euo pipefail

documents=${1:?name the folder of documents}
claims=${2:?name the table of quotes}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

probity ingest "$documents" > "$work/corpus"
status=0
probity ground --docs "$work/corpus" ${FAIL_UNDER:+--fail-under "$FAIL_UNDER"} "$claims" > "$work/quotes" || status=$?
[[ $status -le 1 ]] || exit $status

probity export "${@:3}" "$work/quotes"
exit $status
