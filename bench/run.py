"""Times each filter beside its peers, and checks that they give the same answer."""

import argparse
import os
import subprocess
import sys
import time
import zlib
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import data
import duckdb
import starts
from jobs import JOBS, Job
from peers import OUT

HERE = Path(__file__).resolve().parent
# A shared machine has slow minutes, so the two sides take turns.
TURNS = 3
ROUNDS = 4
PATIENCE_SECONDS = 3
# A peer that takes this many times as long as another gets no further turn.
CLOSE = 1.5


class Cost(NamedTuple):
    seconds: float
    mib: float


def best(costs: list[Cost]) -> Cost:
    """The least time, and the most memory."""
    return Cost(min(cost.seconds for cost in costs), max(cost.mib for cost in costs))


def watch(*command: str) -> list[float]:
    """The numbers that the command prints, then its seconds and MiB."""
    watched = [sys.executable, "-IS", str(HERE / "stopwatch.py"), *command]
    ran = subprocess.run(watched, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(f"{command[-1]}: {ran.stderr}")
    return [float(word) for word in ran.stdout.split()]


def is_enough(times: list[float]) -> bool:
    """The first round may have read its files from the disk, so it never stands alone."""
    return len(times) >= (2 if sum(times) > PATIENCE_SECONDS else ROUNDS)


def time_command(command: str) -> Cost:
    costs: list[Cost] = []
    while not is_enough([cost.seconds for cost in costs]):
        Path(OUT).unlink(missing_ok=True)
        costs.append(Cost(*watch("bash", "-o", "pipefail", "-c", f"{command} > {OUT}")))
    return best(costs)


def time_peer(job: str, peer: str) -> Cost:
    seconds, _, mib = watch(sys.executable, str(HERE / "run.py"), "--peer", peer, job)
    return Cost(seconds, mib)


def print_peer_time(job: str, peer: str) -> None:
    """The peer's work alone, without Python's start and its imports."""
    times: list[float] = []
    while not is_enough(times):
        Path(OUT).unlink(missing_ok=True)
        start = time.perf_counter()
        JOBS[job].peers[peer]()
        times.append(time.perf_counter() - start)
    print(min(times))


def digest(job: Job, rows: str = "true") -> object:
    written = f"FROM {job.reader}('{OUT}') WHERE {rows}"
    return duckdb.sql(f"WITH out AS ({written}) {job.digest} ORDER BY ALL").fetchall()


def compare(name: str, job: Job) -> str:
    own, answer, costs = time_command(job.command), digest(job, job.rows), {}
    for peer in job.peers:
        costs[peer] = time_peer(name, peer)
        if (theirs := digest(job)) != answer or not answer:
            raise SystemExit(f"{name}: probity gives {answer}, and {peer} gives {theirs}")
    for _ in range(TURNS - 1):
        own, lead = best([own, time_command(job.command)]), min(costs.values()).seconds
        for peer in [peer for peer, cost in costs.items() if cost.seconds < CLOSE * lead]:
            costs[peer] = best([costs[peer], time_peer(name, peer)])
    peer, fastest = min(costs.items(), key=lambda item: item[1])
    return (
        f"| {name} | {own.seconds:.3f} | {own.mib:.0f} | {peer} | {fastest.seconds:.3f} "
        f"| {fastest.mib:.0f} | {fastest.seconds / own.seconds:.1f}x |"
    )


def main() -> None:
    names = ", ".join([*JOBS, "ten-records"])
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Jobs: {names}")
    parser.add_argument("patterns", nargs="*", metavar="JOB", default=["*"], help="* is a wildcard")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return print_peer_time(options.patterns[0], options.peer)
    version = zlib.crc32((HERE / "data.py").read_bytes())
    folder = HERE.parent / f"target/bench/{version:08x}-{options.scale}"
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    print("| Job | Seconds | MiB | Fastest peer | Seconds | MiB | Speed-up |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for name, job in JOBS.items():
        if any(fnmatch(name, pattern) for pattern in options.patterns):
            for file in data.FILES.keys() & job.command.split():
                if not Path(file).exists():
                    data.make(Path(file), options.scale)
            print(compare(name, job), flush=True)
    if any(fnmatch("ten-records", pattern) for pattern in options.patterns):
        print("\n| Filter | Milliseconds on ten records |\n|---|--:|")
        for name, milliseconds in starts.milliseconds():
            print(f"| {name} | {milliseconds:.1f} |")


if __name__ == "__main__":
    main()
