"""Each filter on ten records, where only its start counts."""

import json
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROUNDS = 30
NOW = "2024-01-08T10:00:00Z"
COMMANDS = [
    "ingest prices.csv",
    "normalize --labels verdict ten.ndjson",
    "ask --prompt prompt.md --model m --base-url {url} --cache cache ten.ndjson",
    "ground --source text ten.ndjson",
    "parse-verdict ten.ndjson",
    "vote --by model ten.ndjson",
    f"guard --account account.json --ledger ledger --now {NOW} --per-minute 10 ten.ndjson",
    "resolve --prices prices.csv --horizon 7d ten.ndjson",
    "score verdicts,calibration --by model ten.ndjson",
    "gate lessons ten.ndjson",
    "suppress --dims date --count n counts.csv",
    "export --to parquet ten.ndjson",
]


class Model(BaseHTTPRequestHandler):
    """Fills the cache in the first round."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(b'{"choices": [{"message": {"content": "BUY"}}]}')


def write_inputs(folder: Path) -> None:
    shared = {
        "asset": "A", "verdict": "BUY", "confidence": 0.7, "truth": "BUY", "horizon": "7d",
        "text": "Net profit rose 4.5% this year.\nVerdict: BUY", "quote": "net proflt rose 4.5%",
        "lesson": "a", "base_rate": 0.5, "side": "buy", "quantity": 1, "price": 1, "type": "cash",
    }  # fmt: skip
    days = [f"2024-01-{day}" for day in range(10, 20)]
    own = ({"id": day, "date": day, "model": f"m{n % 2}", "n": 9 * n} for n, day in enumerate(days))
    (folder / "ten.ndjson").write_text("".join(json.dumps(row | shared) + "\n" for row in own))
    (folder / "prices.csv").write_text("date,asset,close\n" + "".join(f"{d},A,9\n" for d in days))
    counts = (f"{day},{9 * n}\n" for n, day in enumerate(days))
    (folder / "counts.csv").write_text("date,n\n" + "".join(counts))
    (folder / "account.json").write_text(json.dumps({"as_of": NOW, "cash": 99, "positions": {}}))
    (folder / "prompt.md").write_text("{{ id }}: {{ text }}")


def milliseconds() -> Iterator[tuple[str, float]]:
    """Each filter's median time, through the dispatcher."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model, tempfile.TemporaryDirectory() as at:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        write_inputs(Path(at))
        for command in COMMANDS:
            words = command.format(url=f"http://127.0.0.1:{model.server_port}").split()
            times = []
            for _ in range(ROUNDS):
                Path(at, "ledger").unlink(missing_ok=True)
                start = time.perf_counter()
                subprocess.run(["probity", *words], cwd=at, capture_output=True, check=True)
                times.append(time.perf_counter() - start)
            yield words[0], 1000 * statistics.median(times)
        model.shutdown()
