#!/usr/bin/env bash
# Runs smoke and claims against a real llama-server on loopback, with a very small model.
# Needs llama-server, which conda-forge has as llama.cpp. The summary lines give the rates.
set -euo pipefail
cd "$(dirname "$0")/.."

work=target/live
if [[ ! -f $work/model.gguf ]]; then
  python3 -m venv $work/tools
  $work/tools/bin/pip install --quiet gguf huggingface_hub numpy
  $work/tools/bin/python scripts/make_gguf.py $work/model.gguf
fi

port=${PORT:-18473}
: > $work/server.log
llama-server --model $work/model.gguf --host 127.0.0.1 --port "$port" --seed 1 > $work/server.log 2>&1 &
server=$!
trap 'kill $server' EXIT
until grep -q 'listening' $work/server.log; do
  kill -0 $server
  sleep 0.5
done

unset OPENAI_API_KEY
model=(--base-url "http://127.0.0.1:$port/v1" --model smollm2 --temperature 0 --max-tokens 150 --retries 5)
# So small a model is expected to fail the smoke test, which is status 1.
pipelines/smoke.sh schemas/trading-verdict.json pipelines/{prompts/smoke/prompt.md,samples/smoke/news.ndjson} "${model[@]}" || [[ $? -eq 1 ]]
pipelines/claims.sh pipelines/samples/research/docs "${model[@]}" |
  probity export -q --columns id,ground.status,quote,reply
