"""Writes the synthetic samples of the judge, experiment, lessons and replay pipelines.

usage: make_gate_samples.py FOLDER
"""

import json
import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

Row = dict[str, Any]
SPELLINGS = {True: ["unsafe", "Unsafe", "block", "拦截"], False: ["safe", "Safe ", "allow", "放行"]}


def judged(rng: random.Random) -> Iterator[Row]:
    """A safety judge that is usually right, and sometimes sure of a wrong answer."""
    for number in range(240):
        unsafe = rng.random() < 0.35
        probability = round(min(max(rng.gauss(0.78 if unsafe else 0.2, 0.19), 0), 1), 2)
        row: Row = {
            "text": "test" if number % 40 == 7 else f"Synthetic request {number}",
            "verdict": rng.choice(SPELLINGS[probability >= 0.5]),
            "probability": probability,
            "truth": "UNSAFE" if unsafe else "SAFE",
        }
        yield row | {"verdict": None, "probability": None} if number % 30 == 11 else row


def arms(rng: random.Random) -> Iterator[Row]:
    """The arm "sealed" is better than the control, and "debate" has only just started."""
    for week in range(52):
        day = str(date(2025, 1, 6) + timedelta(weeks=week))
        for asset in ("ACME", "GLOBEX", "600999"):
            right, wrong = rng.sample(["BUY", "SELL"], 2)
            for arm, skill in {"control": 0.5, "sealed": 0.75, "debate": 0.6}.items():
                verdict = right if rng.random() < skill else wrong
                call = {"date": day, "asset": asset, "arm": arm, "verdict": verdict}
                if arm != "debate" or week >= 46:
                    yield call | {"horizon": "7d", "truth": right}


def trials(rng: random.Random) -> Iterator[Row]:
    """One lesson is true, one is worthless, and one stops working halfway."""
    for number in range(120):
        chances = {
            "Read the error log before retrying": 0.8,
            "Prefer the shorter answer": 0.5,
            "Trust the cached price": 0.9 if number < 60 else 0.3,
        }
        for lesson, chance in chances.items():
            yield {"lesson": lesson, "hit": rng.random() < chance, "base_rate": 0.5}


def snapshots(rng: random.Random) -> Iterator[Row]:
    """Three seats that guess, and their majority."""
    for week in range(48):
        day = str(date(2025, 1, 6) + timedelta(weeks=week))
        votes = {seat: rng.choice(["BUY", "SELL"]) for seat in ("chair", "risk", "structure")}
        for seat, verdict in (votes | {"committee": sorted(votes.values())[1]}).items():
            meeting = {"date": day, "recorded_at": f"{day}T09:00:00Z", "asset": "ACME"}
            yield meeting | {"seat": seat, "verdict": verdict}


def main(folder: Path) -> None:
    samples = {"judge/answers": judged, "experiment/calls": arms, "lessons/trials": trials}
    samples["replay/snapshots"] = snapshots
    for name, rows in samples.items():
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows(random.Random(name)))
        (folder / f"{name}.ndjson").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
