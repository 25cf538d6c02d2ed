set shell := ["bash", "-euo", "pipefail", "-c"]
set positional-arguments

export PATH := justfile_directory() / "target/release:" + env("PATH")

# Score two synthetic agents
demo:
    pipelines/demo.sh

build:
    cargo build --release --locked

test:
    cargo test --workspace --locked

# Needs shellcheck, ruff and mypy
lint:
    cargo fmt --check
    cargo clippy --all-targets --locked -- -D warnings
    shellcheck .ci/run pipelines/*.sh scripts/*.sh
    ruff check .
    ruff format --check .
    mypy

# Rewrite the output shown in the README, the manual and testdata/cases
update-examples:
    UPDATE=1 cargo test --locked --test cli examples

# Time the filters beside their peers; needs bench/requirements.txt and Miller
bench *jobs: build
    python3 bench/run.py "$@"

# Pack the executables, completions, man pages and recipes into target/dist
dist: build
    scripts/dist.sh target/release target/dist

# Resolve and score calls on Spark; needs pyspark
spark *arguments: build
    spark-submit pipelines/spark.py "$@"

# Score a folder of MODEL/DATE/ASSET.md reports against a file of prices
scoreboard *arguments: build
    pipelines/scoreboard.sh "$@"

# Find a table of quotes in a folder of documents
ground *arguments: build
    pipelines/ground.sh "$@"

# Lint a set of answers for jitter, parse it, and compare with the expected records
check-fixtures *arguments: build
    pipelines/check-fixtures.sh "$@"

# Test a judge or router against criteria
judge *arguments: build
    pipelines/judge.sh "$@"

# Compare arms with a control, by criteria fixed in advance
experiment *arguments: build
    pipelines/experiment.sh "$@"

# Write the lessons that have earned a place in the prompt
lessons *arguments: build
    pipelines/lessons.sh "$@"

# Score, suppress against a release log, and write the public JSON and HTML
publish *arguments: build
    pipelines/publish.sh "$@"

# Extract claims from documents, and check their quotes
claims *arguments: build
    pipelines/claims.sh "$@"

# Extract trading rules from documents, and check their quotes
strategies *arguments: build
    pipelines/strategies.sh "$@"

# Let a committee vote on an asset's claims
committee *arguments: build
    pipelines/committee.sh "$@"

# Score a committee's snapshots
replay *arguments: build
    pipelines/replay.sh "$@"

# Rank a backlog into tiers
prescreen *arguments: build
    pipelines/prescreen.sh "$@"

# Test a schema against a live provider
smoke *arguments: build
    pipelines/smoke.sh "$@"

# Run smoke and claims against a real small model; needs llama-server
live: build
    scripts/live.sh
