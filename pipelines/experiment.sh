#!/usr/bin/env bash
# Does an arm beat the control, by criteria that were fixed in advance?
#
# usage: experiment.sh CALLS CONTROL CRITERIA [FLAGS FOR GATE]
#
# CALLS is a table of date, asset, arm, verdict and truth, as `probity resolve` writes it. The exit
# status is 1 unless CRITERIA are met.
set -euo pipefail

calls=${1:?name the table of calls}
control=${2:?name the arm that is the control}
criteria=${3:?name the file of criteria}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

probity score compare --control "$control" "$calls" > "$work/scores"
probity score -q verdicts --by arm "$calls" >> "$work/scores"

status=0
probity gate "$criteria" "${@:4}" "$work/scores" > "$work/decisions" || status=$?
[[ $status -le 1 ]] || exit $status

probity export -q "$work/decisions"
# Looking before the date is what not_before is there to prevent.
if ! grep -q '"status":"early"' "$work/decisions"; then
  echo
  probity export -q --where report=compare "$work/scores"
fi
exit $status
