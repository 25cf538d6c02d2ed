"""Writes the synthetic reports and prices that pipelines/demo.sh scores.

usage: make_demo_data.py FOLDER

Prices are random walks. The agent "oracle" sees a noisy hint of the coming month; "parrot" sees
nothing and leans towards buying. Both answer in the many shapes that real models use.
"""

import json
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

ASSETS = {"ACME": 120.0, "GLOBEX": 45.0, "600999": 18.0}
FIRST_CALL = date(2025, 1, 6)
WEEKS = 52
CHINESE = {"BUY": "买入", "HOLD": "持有", "SELL": "卖出"}
REASONS = [
    "Margins held up, although the bears would sell on guidance.",
    "Volume is thin and the buyback ends soon.",
    "估值处于历史中位，资金面平稳。",
    "Rates matter more than earnings this month.",
]
NON_ANSWERS = [
    "I can't tell you whether to buy or sell this asset.",
    "Verdict: BUY or HOLD, depending on your horizon.",
    '{"reasoning": "The trend is intact, so", "verdict": "BU',
]


def walk(rng: random.Random, price: float) -> dict[date, float]:
    closes = {}
    for offset in range(7 * WEEKS + 14):
        day = FIRST_CALL + timedelta(offset)
        if day.weekday() < 5:
            price *= math.exp(rng.gauss(0, 0.018))
            closes[day] = round(price, 2)
    return closes


def report(rng: random.Random, verdict: str, confidence: float) -> str:
    if rng.random() < 0.03:
        return rng.choice(NON_ANSWERS)
    reason, percent = rng.choice(REASONS), f"{confidence:.0%}"
    answer = json.dumps({"verdict": verdict, "confidence": confidence})
    return rng.choice([
        f"VERDICT: {verdict}\nCONFIDENCE: {confidence}",
        f"{reason}\n\n**Recommendation:** {verdict.title()} (for now)\n**Confidence:** {percent}",
        f"Here is my view.\n\n```json\n{answer}\n```",
        f"{{'verdict': '{verdict.lower()}', 'confidence': '{percent}',}}",
        f"## 投资建议\n\n{reason}\n\n**评级：{CHINESE[verdict]}**\n置信度：{percent}",
        f"<think>Verdict: HOLD? No.</think>\nFinal verdict: {verdict}\nConviction: {percent}",
    ])  # fmt: skip


def main(folder: Path) -> None:
    rng = random.Random(11)
    prices = {asset: walk(rng, start) for asset, start in ASSETS.items()}
    rows = [f"{day},{asset},{close}\n" for asset in prices for day, close in prices[asset].items()]
    (folder / "prices.csv").write_text("Date,Ticker,Close\n" + "".join(rows))
    for week in range(WEEKS):
        day = FIRST_CALL + timedelta(weeks=week)
        for asset, closes in prices.items():
            ahead = [closes.get(day + timedelta(days), closes[day]) for days in (7, 30)]
            week_move, month_move = (math.log(close / closes[day]) for close in ahead)
            hint = week_move / 0.06 + month_move / 0.1 + rng.gauss(0, 0.6)
            views = {
                "oracle": (hint, 0.65 if abs(hint) < 1 else 0.85),
                "parrot": (rng.gauss(0.6, 1), rng.choice([0.8, 0.9])),
            }
            for model, (view, confidence) in views.items():
                verdict = "BUY" if view > 0.3 else "SELL" if view < -0.3 else "HOLD"
                path = folder / "runs" / model / str(day) / f"{asset}.md"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(report(rng, verdict, confidence) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
