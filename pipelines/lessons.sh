#!/usr/bin/env bash
# Which of an agent's own rules have earned a place in its prompt?
#
# usage: lessons.sh TRIALS ADOPTED [FLAGS FOR GATE]
#
# TRIALS is a table of lesson, hit and base_rate, oldest first. The lessons in force are written
# to the file ADOPTED as a JSON array, whole or not at all.
set -euo pipefail

trials=${1:?name the table of trials}
adopted=${2:?name the file to write the adopted lessons to}

standings=$(mktemp)
trap 'rm -f "$standings"' EXIT

probity gate lessons "$trials" "${@:3}" > "$standings"
probity export -q --where state=adopted --columns lesson --to json -o "$adopted" "$standings"
probity export -q "$standings"
