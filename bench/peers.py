"""The same jobs done with other tools. Each reads the current folder and writes `peer.out`."""

import json
from collections.abc import Callable
from pathlib import Path

import duckdb
import edlib
import json_repair
import polars as pl
from rapidfuzz import fuzz

OUT = "peer.out"
GROUPS = ["model", "horizon", "verdict"]


def duckdb_counts(file: str) -> None:
    counts = "count(*) AS n, count_if(verdict = truth)::BIGINT AS hits"
    query = f"SELECT {', '.join(GROUPS)}, {counts} FROM '{file}' GROUP BY ALL"
    duckdb.sql(f"COPY ({query}) TO '{OUT}' (FORMAT json)")


def polars_counts(rows: pl.LazyFrame) -> None:
    hits = (pl.col("verdict") == pl.col("truth")).sum()
    rows.group_by(GROUPS).agg(n=pl.len(), hits=hits).sink_ndjson(OUT)


RESOLVED = """
    WITH prices AS (FROM 'prices.csv')
    SELECT calls.*, later.close / earlier.close - 1 AS "return"
    FROM 'calls.ndjson' calls
    ASOF JOIN prices earlier ON calls.asset = earlier.asset AND calls.date >= earlier.date
    ASOF JOIN prices later ON calls.asset = later.asset AND calls.date + 30 >= later.date
"""


def duckdb_resolve() -> None:
    duckdb.sql(f"COPY ({RESOLVED}) TO '{OUT}' (FORMAT json)")


def duckdb_resolve_counts() -> None:
    hits = """count_if(IF(verdict = 'BUY', "return" > 0, "return" < 0))::BIGINT"""
    query = f"SELECT model, verdict, count(*) AS n, {hits} AS hits FROM ({RESOLVED}) GROUP BY ALL"
    duckdb.sql(f"COPY ({query}) TO '{OUT}' (FORMAT json)")


def polars_resolve() -> None:
    prices = pl.scan_csv("prices.csv", try_parse_dates=True).sort("date")
    calls = pl.scan_ndjson("calls.ndjson").with_columns(start=pl.col("date").str.to_date())
    calls = calls.with_columns(end=pl.col("start").dt.offset_by("30d")).sort("start")
    for day, close in (("start", "entry"), ("end", "exit")):
        closes = prices.rename({"date": day, "close": close})
        calls = calls.join_asof(closes, on=day, by="asset", check_sortedness=False)
    calls.with_columns((pl.col("exit") / pl.col("entry") - 1).alias("return")).sink_ndjson(OUT)


def repair_answers() -> None:
    with open("answers.ndjson") as answers, open(OUT, "w") as out:
        for line in answers:
            record = json.loads(line)
            print(json.dumps(record | json_repair.loads(record["text"])), file=out)


def match_quotes(is_close: Callable[[str, str], bool]) -> None:
    documents = map(json.loads, Path("docs.ndjson").read_text().splitlines())
    texts = {document["id"]: document["text"].lower() for document in documents}
    with open("quotes.ndjson") as quotes, open(OUT, "w") as out:
        for record in map(json.loads, quotes):
            quote, text = record["quote"].lower(), texts[record["doc_id"]]
            ground = {"grounded": quote in text or is_close(quote, text)}
            print(json.dumps(record | {"ground": ground}), file=out)


def by_rapidfuzz(quote: str, text: str) -> bool:
    return bool(fuzz.partial_ratio_alignment(quote, text, score_cutoff=90))


def by_edlib(quote: str, text: str) -> bool:
    found = edlib.align(quote, text, mode="HW", task="locations", k=len(quote) // 10)
    return bool(found["editDistance"] >= 0)


def duckdb_copy(file: str, form: str) -> None:
    duckdb.sql(f"COPY (FROM '{file}') TO '{OUT}' (FORMAT {form})")
