"""Times each filter beside its peers, and checks that they give the same answer.

usage: run.py [--rows N] [JOB]...
"""

import argparse
import contextlib
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import data
import duckdb
import peers
import polars as pl

ROUNDS = 3
COUNTS = "SELECT model, verdict, n, hits FROM out WHERE '*' NOT IN (model, verdict) ORDER BY ALL"
CALLS = "SELECT verdict, count(*), round(sum(confidence), 3) FROM out GROUP BY 1 ORDER BY 1"


@dataclass
class Job:
    command: str
    peers: dict[str, Callable[[], object]]
    # A query whose result must be the same for every tool's output.
    digest: str
    reader: str = "read_json"


NDJSON_COUNTS: dict[str, Callable[[], object]] = {
    "DuckDB": partial(peers.duckdb_counts, "resolved.ndjson"),
    "Polars": lambda: peers.polars_counts(pl.scan_ndjson("resolved.ndjson")),
}
JOBS = {
    "score-ndjson": Job("probity score --by model resolved.ndjson", NDJSON_COUNTS, COUNTS),
    "score-pipe": Job("cat resolved.ndjson | probity score --by model", NDJSON_COUNTS, COUNTS),
    "score-parquet": Job(
        "probity score --by model resolved.parquet",
        {
            "DuckDB": partial(peers.duckdb_counts, "resolved.parquet"),
            "Polars": lambda: peers.polars_counts(pl.scan_parquet("resolved.parquet")),
        },
        COUNTS,
    ),
    "resolve": Job(
        "probity resolve --prices prices.csv --horizon 30d calls.ndjson",
        {"DuckDB": peers.duckdb_resolve, "Polars": peers.polars_resolve},
        'SELECT count(*), round(avg("return"), 6) FROM out',
    ),
    "resolve-score": Job(
        "probity resolve --prices prices.csv --horizon 30d --flat-band 30d=0 calls.ndjson"
        " | probity score --by model",
        {"DuckDB": peers.duckdb_resolve_counts},
        COUNTS.replace("(model, verdict)", "(model, verdict) AND verdict IN ('BUY', 'SELL')"),
    ),
    "parse-verdict": Job(
        "probity parse-verdict answers.ndjson", {"json_repair": peers.repair_answers}, CALLS
    ),
    "ground": Job(
        "probity ground --docs docs.ndjson quotes.ndjson",
        {
            "rapidfuzz": partial(peers.match_quotes, peers.by_rapidfuzz),
            "edlib": partial(peers.match_quotes, peers.by_edlib),
        },
        "SELECT count_if(ground.grounded) FROM out",
    ),
    "ingest-csv": Job(
        "probity ingest calls.csv",
        {
            "DuckDB": partial(peers.duckdb_copy, "calls.csv", "json"),
            "Polars": lambda: pl.scan_csv("calls.csv").sink_ndjson(peers.OUT),
        },
        CALLS,
    ),
    "export-csv": Job(
        "probity export --to csv calls.ndjson",
        {
            "DuckDB": partial(peers.duckdb_copy, "calls.ndjson", "csv"),
            "Polars": lambda: pl.scan_ndjson("calls.ndjson").sink_csv(peers.OUT),
        },
        CALLS,
        "read_csv",
    ),
    "export-parquet": Job(
        "probity export --to parquet calls.ndjson",
        {
            "DuckDB": partial(peers.duckdb_copy, "calls.ndjson", "parquet"),
            "Polars": lambda: pl.scan_ndjson("calls.ndjson").sink_parquet(peers.OUT),
        },
        CALLS,
        "read_parquet",
    ),
}


def shell(command: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True, stderr=subprocess.DEVNULL)


def measure(job: Job, work: Callable[[], object]) -> tuple[float, object]:
    """The best time, and the digest of what was written."""
    times = []
    for _ in range(ROUNDS):
        Path(peers.OUT).unlink(missing_ok=True)
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    query = f"WITH out AS (FROM {job.reader}('{peers.OUT}')) {job.digest}"
    return min(times), duckdb.sql(query).fetchall()


def compare(name: str, job: Job) -> str:
    own, answer = measure(job, partial(shell, f"{job.command} > {peers.OUT}"))
    times = {}
    for peer, work in job.peers.items():
        times[peer], theirs = measure(job, work)
        if theirs != answer:
            raise SystemExit(f"{name}: probity gives {answer}, and {peer} gives {theirs}")
    fastest = min(times, key=times.__getitem__)
    return f"| {name} | {own:.3f} | {fastest} {times[fastest]:.3f} | {times[fastest] / own:.1f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    jobs = {name: JOBS[name] for name in options.jobs or JOBS}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        data.make(Path(folder), options.rows)
        pl.scan_ndjson("resolved.ndjson").sink_parquet("resolved.parquet")
        pl.scan_ndjson("calls.ndjson").sink_csv("calls.csv")
        print("| Job | probity (s) | Fastest peer (s) | Speed-up |\n|---|--:|--:|--:|")
        for name, job in jobs.items():
            print(compare(name, job), flush=True)


if __name__ == "__main__":
    main()
