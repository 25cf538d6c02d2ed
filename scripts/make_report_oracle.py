"""Writes synthetic rows, and the figures that the smaller reports of `score` must give for them.

usage: make_report_oracle.py FOLDER

The figures come from scipy, statsmodels, scoringrules and pandas.
"""

import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scoringrules
from make_score_oracle import Row, write
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

CLASSES = ["down", "flat", "up"]
ITEMS = 60
SKILL = {"a": 0.5, "b": 0.6, "c": 0.9}


def make_rows() -> pd.DataFrame:
    rng, size = np.random.default_rng(5), ITEMS * len(SKILL)
    weeks = pd.date_range("2024-01-01", periods=ITEMS, freq="7D").strftime("%Y-%m-%d")
    rows = pd.DataFrame({"arm": np.repeat(list(SKILL), ITEMS), "date": np.tile(weeks, len(SKILL))})
    rows["verdict"] = np.where(rng.random(size) < rows["arm"].map(SKILL), "BUY", "HOLD")
    rows["truth"] = "BUY"
    rows["confidence"] = rng.choice([0.5, 0.62, 0.8], size)
    rows["amount"] = rng.integers(1, 9, size) * 100
    rows["probability"] = rng.random(size).round(1)
    rows["event"] = rng.random(size) < rows["probability"]
    weights = rng.multinomial(20, [0.3, 0.3, 0.4], size) / 20
    rows["probabilities"] = [dict(zip(CLASSES, row, strict=True)) for row in weights.tolist()]
    rows["direction"] = rng.choice(CLASSES, size)
    rows["low"], rows["high"] = -rng.integers(0, 4, size), rng.integers(0, 4, size)
    rows["return"] = rng.integers(-4, 5, size)
    rows["score"] = (rows["amount"] / 300 + rng.random(size)).round(1)
    rows["value"] = np.exp(rng.normal(0.004, 0.02, size).cumsum()).round(5)
    return rows


def ranked(rows: pd.DataFrame) -> Row:
    observed = rows["direction"].map(CLASSES.index).to_numpy() + 1
    stated = pd.DataFrame(list(rows["probabilities"])).to_numpy()
    usual = np.tile(np.bincount(observed)[1:] / len(rows), (len(rows), 1))
    rps, base = (scoringrules.rps_score(observed, f).mean() / 2 for f in (stated, usual))
    return {"rps": rps, "base_rps": base, "skill": 1 - rps / base}


def intervals(rows: pd.DataFrame) -> Row:
    outcome, low, high = (rows[name].to_numpy(float) for name in ("return", "low", "high"))
    hits = int(((low <= outcome) & (outcome <= high)).sum())
    hit_lo, hit_hi = proportion_confint(hits, len(rows), method="wilson")
    winkler = scoringrules.interval_score(outcome, low, high, 0.2).mean()
    width = (high - low).mean()
    return {"hits": hits, "hit_lo": hit_lo, "hit_hi": hit_hi, "width": width, "winkler": winkler}


def threshold(rows: pd.DataFrame, cut: float) -> Row:
    said, event = rows["probability"] >= cut, rows["event"]
    return {
        "threshold": cut, "fn": int((event & ~said).sum()), "accuracy": (said == event).mean(),
        "recall": said[event].mean(), "precision": event[said].mean(),
    }  # fmt: skip


def bands(rows: pd.DataFrame) -> list[Row]:
    no, yes, event = rows["probability"] < 0.3, rows["probability"] >= 0.7, rows["event"]
    return [
        {"share": no.mean(), "hit_rate": (~event[no]).mean(), "misses": int(event[no].sum())},
        {"share": (~no & ~yes).mean(), "hit_rate": None},
        {"share": yes.mean(), "hit_rate": event[yes].mean()},
        {"share": (no | yes).mean(), "hit_rate": (event == yes)[no | yes].mean()},
    ]


def ranks(rows: pd.DataFrame) -> Row:
    best = rows[["score", "amount"]].rank(method="min", ascending=False) <= 10
    return {
        "spearman": stats.spearmanr(rows["score"], rows["amount"]).statistic,
        "top_overlap": int(best.all(axis=1).sum()),
        "distinct": rows["score"].nunique(),
        "spread": np.ptp(rows["score"]),
    }


def stability(rows: pd.DataFrame) -> Row:
    items = rows.groupby("date")
    return {
        "flip_rate": (items["verdict"].nunique() > 1).mean(),
        "top_share": rows["confidence"].value_counts(normalize=True).max(),
        "confidence_sd": items["confidence"].std().mean(),
        "amount_cv": (items["amount"].std() / items["amount"].mean()).mean(),
    }


def compare(rows: pd.DataFrame) -> list[Row]:
    buys = (rows.pivot(index="date", columns="arm", values="verdict") == "BUY").astype(int)
    cells: list[Row] = []
    for metric, marks in {"hit": buys, "hold": 1 - buys, "flip": buys.diff().abs()[1:]}.items():
        family = []
        for arm in ("b", "c"):
            diffs = marks[arm] - marks["a"]
            more, fewer = int((diffs > 0).sum()), int((diffs < 0).sum())
            low, high = stats.ttest_1samp(diffs, 0).confidence_interval()
            family.append({
                "arm": arm, "metric": metric, "diff": diffs.mean(), "diff_lo": low, "diff_hi": high,
                "more": more, "fewer": fewer, "p_sign": stats.binomtest(more, more + fewer).pvalue,
            })  # fmt: skip
        adjusted = multipletests([cell["p_sign"] for cell in family], method="holm")[1]
        cells += [cell | {"p_holm": p} for cell, p in zip(family, adjusted, strict=True)]
    for arm in ("b", "c"):
        cells.append({"arm": arm, "metric": "unlocked", "n": int((buys[arm] > buys["a"]).sum())})
    return sorted(cells, key=lambda cell: cell["arm"])


def returns(rows: pd.DataFrame) -> list[Row]:
    curves = rows.pivot(index="date", columns="arm", values="value")
    years, gains = 7 * (ITEMS - 1) / 365.25, curves.pct_change()[1:]
    sharpes, gamma, trials = gains.mean() / gains.std(), np.euler_gamma, len(SKILL)
    quantiles = stats.norm.ppf([1 - 1 / trials, 1 - 1 / (trials * math.e)])
    by_luck = sharpes.std() * np.dot([1 - gamma, gamma], quantiles)
    cells = []
    for arm, sharpe in sharpes.items():
        curve, skew = curves[arm], stats.skew(gains[arm])
        kurtosis = stats.kurtosis(gains[arm], fisher=False)
        error = math.sqrt((1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2) / (ITEMS - 2))
        cells.append({
            "annual_return": (curve.iloc[-1] / curve.iloc[0]) ** (1 / years) - 1,
            "max_drawdown": (1 - curve / curve.cummax()).max(),
            "sharpe": sharpe * math.sqrt((ITEMS - 1) / years),
            "psr": stats.norm.cdf(sharpe / error),
            "dsr": stats.norm.cdf((sharpe - by_luck) / error),
        })  # fmt: skip
    return cells


def main(folder: Path) -> None:
    rows = make_rows()
    write(folder / "forecasts.ndjson", rows.to_dict("records"))
    expected = {
        "ranked": [ranked(rows)],
        "intervals": [intervals(rows)],
        "thresholds --truth event --at 0.3,0.6": [threshold(rows, cut) for cut in (0.3, 0.6)],
        "bands --truth event --at 0.3,0.7": bands(rows),
        "ranks --baseline amount": [ranks(rows)],
        "stability --key date": [stability(rows)],
        "compare --control a --key date": compare(rows),
        "returns --by arm": returns(rows),
    }
    write(folder / "reports.ndjson", [{"arguments": k, "rows": v} for k, v in expected.items()])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
