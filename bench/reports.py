"""The other reports of `score`, in Polars with scipy, statsmodels and scoringrules.

Each computes a report's main figures for each model, and no margins.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
import scoringrules
from peers import OUT, scan
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

Row = dict[str, Any]
col = pl.col


def by_model(rows: pl.LazyFrame, figures: Callable[[pl.DataFrame], Row]) -> None:
    groups = rows.collect().partition_by("model", as_dict=True)
    table = [{"model": model} | figures(group) for (model,), group in groups.items()]
    pl.DataFrame(table).write_ndjson(OUT)


def wilson(hits: Any, n: Any) -> Row:
    low, high = proportion_confint(hits, n, method="wilson")
    return {"lo": float(np.min(low)), "hi": float(np.max(high))}


def calibration() -> None:
    def figures(values: pl.DataFrame) -> Row:
        values = values.sort("confidence")
        stated, n, hits = (values[name].to_numpy() for name in ("confidence", "n", "hits"))

        def brier(p: Any) -> float:
            return float((hits * (1 - p) ** 2 + (n - hits) * p**2).sum() / n.sum())

        fitted = optimize.isotonic_regression(hits / n, weights=n).x
        bins = np.digitize(stated, np.arange(1, 10) / 10)
        intervals = wilson(np.bincount(bins, hits), np.bincount(bins, n))
        return {"brier": brier(stated), "mcb": brier(stated) - brier(fitted)} | intervals

    hits = (col("verdict") == col("truth")).sum()
    values = scan("resolved.ndjson").group_by("model", "confidence").agg(n=pl.len(), hits=hits)
    by_model(values, figures)


def confusion() -> None:
    scan("resolved.ndjson").group_by("model", "verdict", "truth").agg(n=pl.len()).sink_ndjson(OUT)


def ranked() -> None:
    def figures(rows: pl.DataFrame) -> Row:
        forecasts = rows["probabilities"].struct.unnest().to_numpy()
        scores = scoringrules.rps_score(rows["direction"].to_numpy(), forecasts)
        return {"rps": float(scores.mean()) / 2}

    classes = col("direction").replace_strict({"down": 1, "flat": 2, "up": 3})
    by_model(scan("forecasts.ndjson").select("model", "probabilities", classes), figures)


def intervals() -> None:
    def figures(rows: pl.DataFrame) -> Row:
        outcome, low, high = (rows[name].to_numpy() for name in ("return", "low", "high"))
        hits = int(((low <= outcome) & (outcome <= high)).sum())
        winkler = float(scoringrules.interval_score(outcome, low, high, 0.2).mean())
        return {"hits": hits, "winkler": winkler} | wilson(hits, rows.height)

    by_model(scan("forecasts.ndjson").select("model", "return", "low", "high"), figures)


def spans(cuts: list[float]) -> pl.DataFrame:
    """Rows and events, by model and by how many cuts the probability reaches."""
    span = pl.sum_horizontal(col("probability") >= cut for cut in cuts)
    rows = scan("forecasts.ndjson").group_by("model", span=span)
    return rows.agg(n=pl.len(), events=pl.sum("truth")).collect()


def thresholds() -> None:
    rows = spans([cut / 10 for cut in range(1, 10)]).sort("span", descending=True)
    caught, raised = (col(name).cum_sum().over("model") for name in ("events", "n"))
    rows = rows.with_columns(threshold=col("span") / 10, tp=caught, fp=raised - caught)
    rows.filter(col("span") > 0).write_ndjson(OUT)


def bands() -> None:
    band = col("span").replace_strict({0: "no", 1: "unsure", 2: "yes"})
    spans([0.35, 0.65]).with_columns(band=band).write_ndjson(OUT)


def ranks() -> None:
    rows = scan("forecasts.ndjson").group_by("model")
    spearman = pl.corr("score", "size", method="spearman")
    rows.agg(spearman=spearman, distinct=pl.n_unique("score")).sink_ndjson(OUT)


def tiers() -> None:
    above = ((col("score").rank("min", descending=True) - 1) / pl.len()).over("model")
    tier = "P" + pl.sum_horizontal(above >= 0.25, above >= 0.5).cast(str)
    scan("forecasts.ndjson").with_columns(tier=tier).sink_ndjson(OUT)


def stability() -> None:
    items = scan("arms.ndjson").group_by("date", "asset")
    runs = items.agg(flip=pl.n_unique("verdict") > 1, sd=pl.std("confidence"))
    total = runs.select(n=pl.len(), flips=pl.sum("flip"), confidence_sd=pl.mean("sd")).collect()
    total.with_columns(**wilson(total["flips"][0], total["n"][0])).write_ndjson(OUT)


def compare() -> None:
    rows = scan("arms.ndjson").select(
        "arm", "date", "asset", "verdict",
        hit=col("verdict") == col("truth"), hold=col("verdict") == "HOLD",
    ).collect()  # fmt: skip
    is_control = col("arm") == "control"
    pairs = rows.filter(~is_control).join(rows.filter(is_control), on=["date", "asset"])
    flips = {
        f"flip{side}": (col(f"verdict{side}") != col(f"verdict{side}").shift()).over("arm", "asset")
        for side in ("", "_right")
    }
    pairs, table = pairs.sort("date").with_columns(**flips), []
    for metric in ("hit", "hold", "flip"):
        own, control = col(metric), col(f"{metric}_right")
        arms = pairs.group_by("arm").agg(more=(own & ~control).sum(), fewer=(~own & control).sum())
        signs = [stats.binomtest(more, more + fewer).pvalue for _, more, fewer in arms.rows()]
        holm = pl.Series(multipletests(signs, method="holm")[1])
        table.append(arms.with_columns(metric=pl.lit(metric), p_holm=holm))
    pl.concat(table).write_ndjson(OUT)


def returns() -> None:
    value = col("value")
    gain, rows = value.pct_change(), scan("curves.ndjson").sort("date").group_by("model")
    curves = rows.agg(
        n=pl.len() - 1, max_drawdown=(1 - value / value.cum_max()).max(),
        ratio=gain.mean() / gain.std(), skew=gain.skew(), kurtosis=gain.kurtosis(fisher=False),
    ).collect()  # fmt: skip
    ratio = col("ratio")
    variance = (1 - col("skew") * ratio + (col("kurtosis") - 1) / 4 * ratio**2) / (col("n") - 1)
    psr = stats.norm.cdf(curves.select(ratio / variance.sqrt()).to_series())
    curves.with_columns(psr=psr).write_ndjson(OUT)
