#!/usr/bin/env bash
# Publishes a scoreboard without its small cells, as often as you like.
#
# usage: publish.sh RESOLVED LOG FOLDER [ARGUMENTS FOR SCORE]
#
# RESOLVED holds all rows so far. LOG holds every earlier release; an empty file starts a series.
# FOLDER gets scores.json and index.html. If a step fails, neither it nor LOG changes.
# REPORT_LANG=zh writes the page in Chinese.
set -euo pipefail

resolved=${1:?name the table of resolved calls}
log=${2:?name the release log}
folder=${3:?name the folder to publish in}

refuse() {
  echo "publish.sh: $1" >&2
  exit 2
}

# Two runs at once would each protect against a log that lacks the other.
lock=$log.lock
mkdir "$lock" || refuse "if no other run is going on, remove $lock"
trap 'rm -rf "$lock" "$folder"/.staged.{json,html}' EXIT

probity score "${@:4}" "$resolved" > "$lock/scores"
[[ -s $lock/scores ]] || refuse "there are no scores to publish"
probity suppress --previous "$log" "$lock/scores" > "$lock/release"
probity export -q --public --from ndjson --to ndjson "$log" "$lock/release" > "$lock/log"

mkdir -p "$folder"
[[ ! -d $folder/scores.json && ! -d $folder/index.html ]] || refuse "a folder in $folder is in the way"
probity export -q --public -o "$folder/.staged.json" "$lock/log"
probity export -q --public -o "$folder/.staged.html" --lang "${REPORT_LANG:-en}" "$lock/log"

# The log goes first: a release that is logged but not published is harmless, and the reverse leaks.
probity export -q --to ndjson -o "$log" "$lock/log"
mv "$folder/.staged.json" "$folder/scores.json"
mv "$folder/.staged.html" "$folder/index.html"
