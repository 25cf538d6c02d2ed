"""Writes synthetic rows, and the figures that `probity score` must give for them.

usage: make_score_oracle.py FOLDER

The figures are computed row by row from the formulas in docs/statistics.md, with scipy and
statsmodels. They share no code, and none of the shortcuts, with the product.
"""

import json
import math
import random
import sys
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import isotonic_regression
from statsmodels.stats.proportion import proportion_confint

Row = dict[str, Any]
LABELS = ["BUY", "HOLD", "SELL"]
HORIZON = 10


def make_rows() -> list[Row]:
    rng, rows, move = random.Random(3), [], 0.0
    for offset in [*range(60), *range(100, 190, 2)]:
        move = 0.7 * move + rng.gauss(0, 1)
        for _ in range(2):
            view = move + rng.gauss(0, 1.5)
            truth = ["BUY"] * (move > 0) + ["HOLD"] * (abs(move) < 0.6) + ["SELL"] * (move < 0)
            rows.append({
                "date": str(date(2024, 1, 1) + timedelta(offset)),
                "item": offset // 3,
                "verdict": LABELS[(view < 0.7) + (view < -0.7)],
                "truth": truth,
                "confidence": rng.choice([0.3, 0.55, 0.6, 0.62, 0.8, 1.0]),
                "excess": round(move / 50 + rng.gauss(0, 0.01), 5),
            })  # fmt: skip
    return rows


def totals(rows: Sequence[Row], field: str, values: Sequence[float]) -> dict[Any, float]:
    keys = sorted({row[field] for row in rows})
    return {k: sum(v for r, v in zip(rows, values, strict=True) if r[field] == k) for k in keys}


def dependent(
    rows: Sequence[Row], d: Sequence[float], e: Sequence[float], mode: str, halve: bool
) -> tuple[float, int]:
    """V2 and the degrees of freedom."""
    if mode == "independent":
        return 0.0, len(rows) - 1
    if mode == "clustered":
        sums = list(totals(rows, "item", e).values())
        return len(sums) / (len(sums) - 1) * sum(s * s for s in sums), len(sums) - 1
    by_date = totals(rows, "date", d)
    days = [date.fromisoformat(day).toordinal() for day in by_date]
    positions = [0]
    for before, after in zip(days, days[1:], strict=False):
        positions.append(positions[-1] + min(HORIZON, after - before))
    last, step = positions[-1], positions[-1] / (len(days) - 1)
    windows = last * len(days) // ((len(days) - 1) * HORIZON)
    freedom = min(windows - 1, math.floor(3 * math.sqrt(windows)))
    freedom = math.ceil(freedom / 2) if halve else freedom
    power = 0.0
    for j in range(1, freedom + 1):
        waves = [math.cos(math.pi * j * (p + step / 2) / (last + step)) for p in positions]
        power += float(np.dot(waves, list(by_date.values()))) ** 2
    return 2 * power / freedom, freedom


def deviation(said: Row, right: Row, label: str, shares: tuple[float, float]) -> float:
    return float(((said["verdict"] == label) - shares[0]) * ((label in right["truth"]) - shares[1]))


def shares(said: Sequence[Row], right: Sequence[Row], label: str) -> tuple[float, float]:
    q = sum(row["verdict"] == label for row in said) / len(said)
    return q, sum(label in row["truth"] for row in right) / len(right)


def verdict_row(rows: list[Row], name: str, mode: str) -> Row:
    labels = LABELS if name == "*" else [name]
    own = [row for row in rows if row["verdict"] in labels]
    n, hits = len(own), sum(row["verdict"] in row["truth"] for row in own)
    overall = {label: shares(rows, rows, label) for label in labels}
    pairs = [[sum(deviation(a, b, x, overall[x]) for x in labels) for b in rows] for a in rows]
    d = [pairs[i][i] for i in range(len(rows))]
    total = recursive = sum(d)
    e = [v - total / n * (row["verdict"] in labels) for row, v in zip(rows, d, strict=True)]
    if mode == "dated":
        recursive = 0.0
        for row in rows:
            past = [r for r in rows if r["date"] <= row["date"]]
            future = [r for r in rows if r["date"] >= row["date"]]
            recursive += sum(deviation(row, row, x, shares(past, future, x)) for x in labels)
    v2, freedom = dependent(rows, d, e, mode, halve=False)
    variance = max(float(np.square(pairs).sum()) / (len(rows) - 1), float(np.dot(e, e)), v2)
    margin = stats.t.ppf(0.975, freedom) * math.sqrt(variance) + 0.5
    base = hits / n - total / n

    excess = np.array([row["excess"] for row in own])
    residuals = list(excess - excess.mean())
    v2, freedom = dependent(own, residuals, residuals, mode, halve=True)
    reach = stats.t.ppf(0.975, freedom) * math.sqrt(max(n * excess.var(ddof=1), v2)) / n
    hit_lo, hit_hi = proportion_confint(hits, n, method="wilson")
    return {
        "verdict": name, "n": n, "hits": hits, "hit_lo": hit_lo, "hit_hi": hit_hi,
        "base_rate": base, "lift": total / n,
        "lift_lo": max((min(total, recursive) - margin) / n, -base),
        "lift_hi": min((max(total, recursive) + margin) / n, 1 - base),
        "excess_mean": excess.mean(), "excess_lo": excess.mean() - reach,
        "excess_hi": excess.mean() + reach, "beat_rate": (excess > 0).mean(),
    }  # fmt: skip


def calibration_total(rows: list[Row]) -> Row:
    p = np.array([row["confidence"] for row in rows])
    y = np.array([row["verdict"] in row["truth"] for row in rows], float)
    bins = np.digitize(p, [edge / 10 for edge in range(1, 10)])
    stated, rate = (np.array([v[bins == b].mean() for b in bins]) for v in (p, y))
    values, which, counts = np.unique(p, return_inverse=True, return_counts=True)
    fitted = isotonic_regression([y[p == v].mean() for v in values], weights=counts).x[which]
    brier, best = np.square(p - y).mean(), np.square(fitted - y).mean()
    return {
        "bin": "*", "brier": brier, "uncertainty": y.var(), "ece": np.abs(stated - rate).mean(),
        "reliability": np.square(stated - rate).mean(), "resolution": rate.var(),
        "mcb": brier - best, "dsc": y.var() - best, "top_share": counts.max() / len(p),
    }  # fmt: skip


def write(path: Path, rows: Sequence[Row]) -> None:
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def main(folder: Path) -> None:
    rows = make_rows()
    write(folder / "rows.ndjson", rows)
    for mode in ("independent", "clustered", "dated"):
        write(folder / f"{mode}.ndjson", [verdict_row(rows, x, mode) for x in [*LABELS, "*"]])
    write(folder / "calibration.ndjson", [calibration_total(rows)])
    freedoms = [1, 2, 3, 10, 57, 250, 399, 400, 1000, 10**7]
    write(folder / "student.ndjson", [{"freedom": f, "t": stats.t.ppf(0.975, f)} for f in freedoms])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
