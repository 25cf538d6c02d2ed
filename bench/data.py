"""Seeded synthetic inputs for the benchmark."""

import json
import random
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

WORD_LIST = Path(__file__).parent.parent / "lib/src/text/data/words.txt"
LABELS = ["BUY", "HOLD", "SELL"]
DAYS = [str(date(2020, 1, 1) + timedelta(offset)) for offset in range(1500)]
ASSETS = [f"A{number:03}" for number in range(500)]
SHAPES = [
    '{{"verdict": "{0}", "confidence": {1}, "reasoning": "{2}"}}',
    'Here it is:\n```json\n{{"reasoning": "{2}", "verdict": "{0}", "confidence": {1},}}\n```',
    "{{'verdict': '{0}', 'confidence': {1}, 'reasoning': '{2}'}}",
]


def write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def prose(rng: random.Random, words: list[str], length: int) -> str:
    return " ".join(rng.choices(words, k=length))


def make(folder: Path, rows: int) -> None:
    """Calls, a tenth as many answers, a thousandth as many quotes, and what they refer to."""
    rng = random.Random(1)
    words = [word for word in WORD_LIST.read_text().split() if 4 < len(word) < 9][::9]

    def call() -> dict[str, Any]:
        return {
            "model": rng.choice("abcdefgh"), "date": rng.choice(DAYS[:-40]),
            "asset": rng.choice(ASSETS), "verdict": rng.choice(LABELS),
            "confidence": round(rng.random(), 2),
        }  # fmt: skip

    def answer() -> dict[str, Any]:
        parts = rng.choice(LABELS), round(rng.random(), 2), prose(rng, words, 40)
        return {"text": rng.choice(SHAPES).format(*parts)}

    write(folder / "calls.ndjson", (call() for _ in range(rows)))
    outcomes = ({"horizon": "30d", "truth": rng.choice(LABELS)} for _ in range(rows))
    write(folder / "resolved.ndjson", (call() | outcome for outcome in outcomes))
    write(folder / "answers.ndjson", (answer() for _ in range(rows // 10)))
    closes = (f"{day},{asset},{rng.uniform(5, 500):.2f}\n" for asset in ASSETS for day in DAYS)
    (folder / "prices.csv").write_text("date,asset,close\n" + "".join(closes))

    texts = [prose(rng, words, 8000) for _ in range(20)]

    def quote() -> dict[str, Any]:
        number, start = rng.randrange(len(texts)), rng.randrange(7000)
        text = " ".join(texts[number].split()[start : start + 25])
        text = rng.choice([text, text.upper()])
        return {"doc_id": number, "quote": text if rng.random() < 0.7 else prose(rng, words, 25)}

    write(folder / "docs.ndjson", ({"id": i, "text": text} for i, text in enumerate(texts)))
    write(folder / "quotes.ndjson", (quote() for _ in range(rows // 1000)))
