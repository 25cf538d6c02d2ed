"""What is timed: each command, its peers, and the answer on which they must agree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import peers
import polars as pl
import reports
from peers import OUT, duckdb_copy, miller, polars_rewrite, scan

Peers = dict[str, Callable[[], object]]


@dataclass
class Job:
    command: str
    peers: Peers
    # A query over `out` whose result must be the same for every tool.
    digest: str
    # Which of probity's rows the peers also write.
    rows: str = "true"
    reader: str = "read_json"


COUNTS = "SELECT model, verdict, n, hits FROM out"
CELLS = "'*' NOT IN (model, verdict)"
VERDICTS = "SELECT verdict, count(*), round(sum(confidence), 2) FROM out GROUP BY ALL"
STATUSES = "SELECT verdict, normalize.status, count(*) FROM out GROUP BY ALL"
RESOLVE = "probity resolve --prices prices.csv --horizon 30d --flat-band 0.05 calls.ndjson"


def verdicts(file: str, command: str = "probity score --by model {}") -> Job:
    counts: Peers = {
        "DuckDB": partial(peers.duckdb_counts, file),
        "Polars": partial(peers.polars_counts, file),
    }
    return Job(command.format(file), counts, COUNTS, CELLS)


def report(name: str, arguments: str, figures: str, rows: str = "model != '*'") -> Job:
    peer, digest = getattr(reports, name), f"SELECT {figures} FROM out"
    return Job(f"probity score {name} {arguments}", {"Polars": peer}, digest, rows)


def convert(command: str, file: str, form: str) -> Job:
    tools: Peers = {
        "DuckDB": partial(duckdb_copy, f"FROM '{file}'", form),
        "Polars": lambda: getattr(scan(file), f"sink_{form.replace('json', 'ndjson')}")(OUT),
    }
    source, target = (name.replace("nd", "").replace("json", "jsonl") for name in (file, form))
    if "parquet" not in source + target:
        tools["Miller"] = partial(miller, f"--i{source.split('.')[1]}", f"--o{target}", "cat", file)
    return Job(command.format(file), tools, VERDICTS, reader=f"read_{form}")


FORECASTS = "--by model forecasts.ndjson"
JOBS = {
    "verdicts": verdicts("resolved.ndjson"),
    "verdicts-pipe": verdicts("resolved.ndjson", "cat {} | probity score --by model"),
    "verdicts-parquet": verdicts("resolved.parquet"),
    "verdicts-keys": verdicts("keys.ndjson"),
    "verdicts-wide": verdicts("wide.ndjson"),
    "verdicts-chinese": verdicts("chinese.ndjson"),
    "verdicts-groups": verdicts("groups.ndjson"),
    "resolve": Job(
        RESOLVE,
        {
            "DuckDB": partial(duckdb_copy, peers.WINDOWS),
            "Polars": lambda: peers.polars_windows().sink_ndjson(OUT),
        },
        'SELECT count(*), round(avg("return"), 6) FROM out',
    ),
    "resolve-score": Job(
        f"{RESOLVE} | probity score --by model",
        {"DuckDB": peers.duckdb_resolve_counts, "Polars": peers.polars_resolve_counts},
        COUNTS,
        f"{CELLS} AND n > 0",
    ),
    "calibration": report(
        "calibration",
        "--by model resolved.ndjson",
        "model, round(brier, 9), round(mcb, 9)",
        "model != '*' AND bin = '*'",
    ),
    "confusion": report("confusion", "--by model resolved.ndjson", "model, verdict, truth, n"),
    "ranked": report("ranked", FORECASTS, "model, round(rps, 9)"),
    "intervals": report("intervals", FORECASTS, "model, hits, round(winkler, 9)"),
    "thresholds": report("thresholds", FORECASTS, "model, round(threshold, 9), tp, fp"),
    "bands": report("bands", FORECASTS, "model, band, n", "model != '*' AND band != 'confident'"),
    "ranks": report("ranks", f"--baseline size {FORECASTS}", 'round(spearman, 9), "distinct"'),
    "tiers": report("tiers", FORECASTS, "histogram(tier)"),
    "stability": report("stability", "arms.ndjson", "n, flips, round(confidence_sd, 9)", "true"),
    "compare": report(
        "compare",
        "--control control arms.ndjson",
        "arm, metric, more, fewer, round(p_holm, 6)",
        "metric != 'unlocked'",
    ),
    "returns": report(
        "returns", "--by model curves.ndjson", "model, round(max_drawdown, 9), round(psr, 6)"
    ),
    "normalize": Job(
        "probity normalize --labels verdict untidy.ndjson",
        {
            "DuckDB": peers.duckdb_labels,
            "Polars": lambda: polars_rewrite(
                "untidy.ndjson", "verdict", pl.col("verdict").str.strip_chars().str.to_uppercase()
            ),
            "Miller": peers.miller_labels,
        },
        STATUSES,
    ),
    "normalize-chinese": Job(
        "probity normalize chinese.ndjson",
        {
            "Polars": lambda: polars_rewrite(
                "chinese.ndjson", "text", pl.col("text").str.normalize("NFKC")
            )
        },
        "SELECT normalize.status, sum(hash(text)) FROM out GROUP BY ALL",
    ),
    "ingest-csv": convert("probity ingest {}", "table.csv", "json"),
    "ingest-csv-pipe": convert("cat {} | probity ingest --from csv", "table.csv", "json"),
    "ingest-csv-wide": convert("probity ingest {}", "wide.csv", "json"),
    "ingest-parquet": convert("probity ingest {}", "table.parquet", "json"),
    "export-csv": convert("probity export --to csv {}", "resolved.ndjson", "csv"),
    "export-csv-chinese": convert("probity export --to csv {}", "chinese.ndjson", "csv"),
    "export-parquet": convert("probity export --to parquet {}", "resolved.ndjson", "parquet"),
    "export-parquet-wide": convert("probity export --to parquet {}", "wide.ndjson", "parquet"),
    "parse-verdict": Job(
        "probity parse-verdict answers.ndjson", {"json_repair": peers.repair_answers}, VERDICTS
    ),
    "ground": Job(
        "probity ground --docs docs.ndjson quotes.ndjson",
        {
            "rapidfuzz": partial(peers.match_quotes, peers.by_rapidfuzz),
            "edlib": partial(peers.match_quotes, peers.by_edlib),
        },
        "SELECT count_if(ground.status != 'not_found') FROM out",
    ),
}
