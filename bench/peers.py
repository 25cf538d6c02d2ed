"""The filters' jobs done with other tools. Each reads the current folder and writes `OUT`."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import duckdb
import edlib
import json_repair
import polars as pl
from rapidfuzz import fuzz

OUT = "out"


def scan(file: str) -> pl.LazyFrame:
    return getattr(pl, f"scan_{Path(file).suffix[1:]}")(file)


def duckdb_copy(query: str, form: str = "json") -> None:
    duckdb.sql(f"COPY ({query}) TO '{OUT}' (FORMAT {form})")


def miller(*arguments: str) -> None:
    with open(OUT, "w") as out:
        subprocess.run(["mlr", *arguments], stdout=out, check=True)


def duckdb_counts(file: str) -> None:
    counts = "count(*) AS n, count_if(verdict = truth)::BIGINT AS hits"
    duckdb_copy(f"SELECT model, horizon, verdict, {counts} FROM '{file}' GROUP BY ALL")


def polars_counts(file: str) -> None:
    hits = (pl.col("verdict") == pl.col("truth")).sum()
    scan(file).group_by("model", "horizon", "verdict").agg(n=pl.len(), hits=hits).sink_ndjson(OUT)


WINDOWS = """
    WITH prices AS (FROM 'prices.csv')
    SELECT calls.*, later.close / earlier.close - 1 AS "return"
    FROM 'calls.ndjson' calls
    ASOF JOIN prices earlier ON calls.asset = earlier.asset AND calls.date >= earlier.date
    ASOF JOIN prices later ON calls.asset = later.asset AND calls.date + 30 >= later.date
"""
FLAT = 0.05 + 1e-12


def duckdb_resolve_counts() -> None:
    hit = f"""CASE verdict WHEN 'BUY' THEN "return" > 0 WHEN 'SELL' THEN "return" < 0
              ELSE abs("return") <= {FLAT} END"""
    counts = f"count(*) AS n, count_if({hit})::BIGINT AS hits"
    duckdb_copy(f"SELECT model, verdict, {counts} FROM ({WINDOWS}) GROUP BY ALL")


def polars_windows() -> pl.LazyFrame:
    prices = pl.scan_csv("prices.csv", try_parse_dates=True).sort("date")
    calls = scan("calls.ndjson").with_columns(start=pl.col("date").str.to_date())
    calls = calls.with_columns(end=pl.col("start") + pl.duration(days=30)).sort("start")
    for day, close in (("start", "entry"), ("end", "exit")):
        closes = prices.rename({"date": day, "close": close})
        calls = calls.join_asof(closes, on=day, by="asset", check_sortedness=False)
    return calls.with_columns((pl.col("exit") / pl.col("entry") - 1).alias("return"))


def polars_resolve_counts() -> None:
    change, verdict = pl.col("return"), pl.col("verdict")
    sided = pl.when(verdict == "BUY").then(change > 0).otherwise(change < 0)
    hit = pl.when(verdict == "HOLD").then(change.abs() <= FLAT).otherwise(sided)
    windows = polars_windows().with_columns(hit=hit)
    windows.group_by("model", "verdict").agg(n=pl.len(), hits=pl.sum("hit")).sink_ndjson(OUT)


def duckdb_labels() -> None:
    duckdb_copy("""
        SELECT * REPLACE (upper(trim(verdict)) AS verdict),
               {status: IF(upper(trim(verdict)) = verdict, 'ok', 'repaired'),
                was: {verdict: verdict}} AS normalize
        FROM 'untidy.ndjson'
    """)


def miller_labels() -> None:
    rewrite = """
        was = $verdict; $verdict = toupper(strip(was));
        $normalize = was == $verdict ? {"status": "ok"}
            : {"status": "repaired", "was": {"verdict": was}}
    """
    miller("--jsonl", "put", rewrite, "untidy.ndjson")


def polars_rewrite(file: str, field: str, new: pl.Expr) -> None:
    changed = new != pl.col(field)
    status = pl.when(changed).then(pl.lit("repaired")).otherwise(pl.lit("ok"))
    book = pl.struct(status=status, was=pl.when(changed).then(pl.struct(field)))
    scan(file).with_columns(new.alias(field), normalize=book).sink_ndjson(OUT)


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
            ground = {"status": "found" if quote in text or is_close(quote, text) else "not_found"}
            print(json.dumps(record | {"ground": ground}), file=out)


def by_rapidfuzz(quote: str, text: str) -> bool:
    return bool(fuzz.partial_ratio_alignment(quote, text, score_cutoff=90))


def by_edlib(quote: str, text: str) -> bool:
    found = edlib.align(quote, text, mode="HW", task="locations", k=len(quote) // 10)
    return bool(found["editDistance"] >= 0)
