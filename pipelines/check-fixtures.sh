#!/usr/bin/env bash
# Do the fixtures look like a real model's answers, and do they still parse as expected?
#
# usage: check-fixtures.sh SCHEMA FIXTURES EXPECTED
#
# FIXTURES is a table of id and reply. EXPECTED holds what each must give. With UPDATE=1 it is
# written afresh: read it before you commit it. The exit status is 1 when a kind of jitter is
# lacking or a record differs.
set -euo pipefail

schema=${1:?name the schema}
fixtures=${2:?name the table of answers}
expected=${3:?name the file of expected records}

parsed=$(mktemp)
trap 'rm -f "$parsed"' EXIT

probity parse-verdict --schema "$schema" --lint-fixtures --into answer "$fixtures" |
  probity export --quiet --to ndjson --columns id,answer,parse.status > "$parsed"

if [[ -n ${UPDATE:-} ]]; then
  cp "$parsed" "$expected"
fi
diff -u --strip-trailing-cr --label expected --label parsed "$expected" "$parsed"
