"""Times each filter beside its peers, and checks that they give the same answer."""

import argparse
import os
import subprocess
import sys
import time
import zlib
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from typing import NamedTuple

import data
import duckdb
import starts
from jobs import JOBS, Job
from peers import OUT

HERE = Path(__file__).resolve().parent
STARTS = "ten-records"
NAMES = [*JOBS, STARTS]
# A shared machine has slow minutes, so each job is timed again after all the others.
TURNS = 3
ROUNDS = 4
PATIENCE_SECONDS = 3
# A peer that takes this many times as long as another gets no further turn.
CLOSE = 2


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


class Race:
    """One job's best costs so far. The first turn also compares the answers."""

    def __init__(self, name: str, scale: float) -> None:
        self.name, job = name, JOBS[name]
        for file in data.FILES.keys() & job.command.split():
            if not Path(file).exists():
                data.make(Path(file), scale)
        self.own, answer = time_command(job.command), digest(job, job.rows)
        self.peers: dict[str, Cost] = {}
        for peer in job.peers:
            self.peers[peer] = time_peer(name, peer)
            if (theirs := digest(job)) != answer or not answer:
                raise SystemExit(f"{name}: probity gives {answer}, and {peer} gives {theirs}")

    def take_turn(self) -> None:
        self.own = best([self.own, time_command(JOBS[self.name].command)])
        lead = min(self.peers.values()).seconds
        for peer, cost in self.peers.items():
            if cost.seconds < CLOSE * lead:
                self.peers[peer] = best([cost, time_peer(self.name, peer)])

    def row(self) -> str:
        own, (peer, fastest) = self.own, min(self.peers.items(), key=lambda item: item[1])
        return (
            f"| {self.name} | {own.seconds:.3f} | {own.mib:.0f} | {peer} | {fastest.seconds:.3f} "
            f"| {fastest.mib:.0f} | {fastest.seconds / own.seconds:.1f}x |"
        )


def measure(names: list[str], scale: float) -> None:
    races: dict[str, Race] = {}
    medians: dict[str, float] = {}
    for turn, name in product(range(1, TURNS + 1), names):
        print(f"turn {turn} of {TURNS}: {name}", file=sys.stderr)
        if name == STARTS:
            medians = {own: min(ms, medians.get(own, ms)) for own, ms in starts.milliseconds()}
        elif name in races:
            races[name].take_turn()
        else:
            races[name] = Race(name, scale)
    if races:
        print("| Job | Seconds | MiB | Fastest peer | Seconds | MiB | Speed-up |")
        print("|---|--:|--:|---|--:|--:|--:|")
        print(*(race.row() for race in races.values()), "", sep="\n")
    if medians:
        print("| Filter | Milliseconds on ten records |\n|---|--:|")
        print(*(f"| {name} | {ms:.1f} |" for name, ms in medians.items()), sep="\n")


def main() -> None:
    names = ", ".join(NAMES)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Jobs: {names}")
    parser.add_argument("patterns", nargs="*", metavar="JOB", default=["*"], help="* is a wildcard")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return print_peer_time(options.patterns[0], options.peer)
    for pattern in options.patterns:
        if not any(fnmatch(name, pattern) for name in NAMES):
            parser.error(f"{pattern} is no job; the jobs are {names}")
    version = zlib.crc32((HERE / "data.py").read_bytes())
    folder = HERE.parent / f"target/bench/{version:08x}-{options.scale}"
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    chosen = [name for name in NAMES if any(fnmatch(name, pattern) for pattern in options.patterns)]
    measure(chosen, options.scale)


if __name__ == "__main__":
    main()
