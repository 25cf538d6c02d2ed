#!/usr/bin/env bash
# Shows that pipelines/spark.py, on several partitions, gives the table of a single run, and that
# it gives none when a partition fails. Needs probity, Java and pyspark.
set -euo pipefail
cd "$(dirname "$0")/.."

sample=pipelines/samples/scoreboard
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

on_spark() {
  SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON=python3 spark-submit --master 'local[2]' --conf spark.ui.enabled=false \
    pipelines/spark.py "$1" $sample/prices.csv "$1.scores.ndjson" --partitions 5 &> "$work/log"
}

probity ingest -q $sample/runs --path '{model}/{date}/{asset}.md' | probity parse-verdict -q > "$work/calls"
probity resolve -q --prices $sample/prices.csv --horizon 7d,30d "$work/calls" |
  probity score -q verdicts,calibration --by model > "$work/single"

on_spark "$work/calls" || { cat "$work/log" >&2; exit 1; }
grep 'merged from 5 shards' "$work/log"
cmp "$work/single" "$work/calls.scores.ndjson"

echo 'no record' | cat "$work/calls" - > "$work/broken"
if on_spark "$work/broken" || [[ -e $work/broken.scores.ndjson ]]; then
  echo 'a failed partition went unnoticed' >&2
  exit 1
fi
grep -m 1 'not a JSON object' "$work/log"
