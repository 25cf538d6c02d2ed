#!/usr/bin/env bash
# Is this judge or router good enough?
#
# usage: judge.sh ANSWERS RISKY ALIASES CRITERIA [FLAGS FOR GATE]
#
# ANSWERS is a table of text, verdict, truth and probability, the judge's chance that the truth is
# the label RISKY. ALIASES unifies the labels. The exit status is 1 unless CRITERIA are met.
set -euo pipefail

answers=${1:?name the table of answers}
risky=${2:?name the label that must not be missed}
aliases=${3:?name the file of aliases}
criteria=${4:?name the file of criteria}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

probity normalize "$answers" --min-chars 8 --labels verdict,truth --aliases "$aliases" > "$work/clean"
{
  probity score verdicts,confusion "$work/clean"
  probity score -q thresholds --positive "$risky" --at 0.2,0.3,0.4,0.5,0.6,0.7 "$work/clean"
  probity score -q bands --positive "$risky" --at 0.35,0.65 "$work/clean"
} > "$work/scores"

probity export -q "$work/scores"
echo
probity gate "$criteria" "${@:5}" "$work/scores" | probity export -q
