"""Seeded synthetic inputs for the benchmark. Dates and assets come in no order."""

import json
import random
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

WORD_LIST = Path(__file__).parent.parent / "lib/src/text/data/words.txt"
WORDS = [word for word in WORD_LIST.read_text().split() if 4 < len(word) < 9][::9]
HAN = "公司第三季度营业收入同比增长管理层认为市场需求仍然稳健但原材料价格上涨带来压力。、"
LABELS = ["BUY", "HOLD", "SELL"]
CALENDAR = (date(2020, 1, 1) + timedelta(offset) for offset in range(1400))
DAYS = [str(day) for day in CALENDAR if day.weekday() < 5]
ASSETS = [f"A{number:03}" for number in range(1000)]
ANSWERS = [
    '{{"verdict": "{0}", "confidence": {1}, "reasoning": "{2}"}}',
    'Here it is:\n```json\n{{"reasoning": "{2}", "verdict": "{0}", "confidence": {1},}}\n```',
    "{{'verdict': '{0}', 'confidence': {1}, 'reasoning': '{2}'}}",
]

Records = Iterable[dict[str, Any]]


class Draw:
    """Random columns of one length."""

    def __init__(self, rows: int) -> None:
        self.rows, self.numbers, self.choices = rows, np.random.default_rng(1), random.Random(1)

    def pick(self, values: list[Any]) -> pl.Series:
        return pl.Series(values).gather(self.numbers.integers(len(values), size=self.rows))

    def share(self, digits: int) -> pl.Series:
        return pl.Series(self.numbers.uniform(0.01, 1, self.rows)).round(digits)

    def normal(self, deviation: float) -> pl.Series:
        return pl.Series(self.numbers.normal(0, deviation, self.rows))

    def prose(self, words: int) -> str:
        return " ".join(self.choices.choices(WORDS, k=words))

    def chinese(self, characters: int) -> str:
        return "".join(self.choices.choices(HAN, k=characters))


def calls(draw: Draw, models: int = 8) -> pl.DataFrame:
    return pl.DataFrame({
        "model": draw.pick([f"m{number}" for number in range(models)]),
        "date": draw.pick(DAYS[:-30]), "asset": draw.pick(ASSETS), "verdict": draw.pick(LABELS),
        "confidence": draw.share(2),
    })  # fmt: skip


def resolved(draw: Draw, models: int = 8) -> pl.DataFrame:
    return calls(draw, models).with_columns(horizon=pl.lit("30d"), truth=draw.pick(LABELS))


def shuffled_keys(draw: Draw) -> Records:
    for row in resolved(draw).iter_rows(named=True):
        yield dict(draw.choices.sample(list(row.items()), len(row)))


def wide(draw: Draw) -> pl.DataFrame:
    numbers = {f"feature_{number}": draw.share(4) for number in range(40)}
    words = {f"tag_{number}": draw.pick(WORDS) for number in range(20)}
    return resolved(draw).with_columns(**numbers, **words)


def chinese(draw: Draw) -> Records:
    """One text in ten has the full-width digits that `normalize` repairs."""
    for number, row in enumerate(resolved(draw).iter_rows(named=True)):
        yield row | {"text": draw.chinese(400) + ("２０２４" if number % 10 == 0 else "")}


def untidy(draw: Draw) -> pl.DataFrame:
    return calls(draw).with_columns(verdict=draw.pick([*LABELS, "buy", " Hold", "Sell "]))


def forecasts(draw: Draw) -> pl.DataFrame:
    down, centre, score = draw.share(2) / 2, draw.normal(0.02).round(4), draw.share(3)
    return pl.DataFrame({
        "model": draw.pick(list("abcdefgh")), "probability": draw.share(3),
        "truth": draw.pick([True, False]), "direction": draw.pick(["down", "flat", "up"]),
        "probabilities": pl.select(down=down, flat=0.25, up=(0.75 - down).round(3)).to_struct(),
        "low": (centre - 0.05).round(4), "high": (centre + 0.05).round(4),
        "return": draw.normal(0.05), "score": score, "size": (score + draw.normal(1)).round(4),
    })  # fmt: skip


def arms(draw: Draw) -> pl.DataFrame:
    """Each item is answered once by each of four arms."""
    row = pl.Series(draw.numbers.permutation(draw.rows))
    return pl.DataFrame({
        "arm": pl.Series(["control", "a", "b", "c"]).gather(row % 4),
        "date": pl.Series(DAYS).gather(row // 4 % len(DAYS)),
        "asset": "A" + (row // 4 // len(DAYS)).cast(str), "verdict": draw.pick(LABELS),
        "truth": draw.pick(LABELS), "confidence": draw.share(2),
    })  # fmt: skip


def curves(draw: Draw) -> pl.DataFrame:
    row = pl.int_range(draw.rows, eager=True)
    steps = pl.DataFrame({
        "model": "m" + (row // len(DAYS)).cast(str),
        "date": pl.Series(DAYS).gather(row % len(DAYS)), "value": draw.normal(0.01),
    })  # fmt: skip
    levels = (100 * pl.col("value").cum_sum().over("model").exp()).round(4)
    return steps.with_columns(value=levels).sample(fraction=1, shuffle=True, seed=1)


def prices(_: Draw) -> pl.DataFrame:
    grid = pl.DataFrame({"asset": ASSETS}).join(pl.DataFrame({"date": DAYS}), how="cross")
    return grid.select("date", "asset", close=(5 + 495 * Draw(grid.height).share(6)).round(2))


def answers(draw: Draw) -> Records:
    for verdict, confidence in zip(draw.pick(LABELS), draw.share(2), strict=True):
        yield {"text": draw.choices.choice(ANSWERS).format(verdict, confidence, draw.prose(40))}


def docs(_: Draw) -> Records:
    draw = Draw(0)
    return ({"id": number, "text": draw.prose(8000)} for number in range(20))


def quotes(draw: Draw) -> Records:
    """Seven in ten are real, and half of those are in capitals."""
    texts, choices = [doc["text"].split() for doc in docs(draw)], random.Random(2)
    for _ in range(draw.rows):
        number, start = choices.randrange(len(texts)), choices.randrange(7000)
        text = " ".join(texts[number][start : start + 25])
        invented = " ".join(choices.choices(WORDS, k=25))
        real = choices.choice([text, text.upper()])
        yield {"doc_id": number, "quote": real if choices.random() < 0.7 else invented}


# Each file's rows at a scale of 1, and its maker.
FILES: dict[str, tuple[int, Callable[[Draw], pl.DataFrame | Records]]] = {
    "resolved.ndjson": (2_000_000, resolved),
    "resolved.parquet": (10_000_000, resolved),
    "keys.ndjson": (1_000_000, shuffled_keys),
    "wide.ndjson": (200_000, wide),
    "chinese.ndjson": (100_000, chinese),
    "groups.ndjson": (2_000_000, lambda draw: resolved(draw, models=5000)),
    "calls.ndjson": (5_000_000, calls),
    "prices.csv": (0, prices),
    "forecasts.ndjson": (1_000_000, forecasts),
    "arms.ndjson": (1_000_000, arms),
    "curves.ndjson": (1_000_000, curves),
    "untidy.ndjson": (2_000_000, untidy),
    "table.csv": (2_000_000, resolved),
    "table.parquet": (2_000_000, resolved),
    "wide.csv": (200_000, wide),
    "answers.ndjson": (100_000, answers),
    "docs.ndjson": (0, docs),
    "quotes.ndjson": (10_000, quotes),
}


def make(path: Path, scale: float) -> None:
    rows, maker = FILES[path.name]
    made, unfinished = maker(Draw(round(rows * scale))), path.with_suffix(".part")
    if isinstance(made, pl.DataFrame):
        getattr(made, f"write_{path.suffix[1:]}")(unfinished)
    else:
        with unfinished.open("w") as file:
            file.writelines(json.dumps(record) + "\n" for record in made)
    unfinished.rename(path)
