"""Resolves and scores calls on a Spark cluster, and writes the table that one machine would.

usage: spark-submit spark.py CALLS PRICES SCORES [--horizon 7d,30d] [--partitions N]

CALLS is NDJSON at any address that Spark reads. PRICES, bash and probity must stand at the same
paths on every worker. SCORES is a file on the driver, since spark-submit mixes messages into
standard output. Copy this script, and change the reports and groups to fit your own runs.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark import SparkContext

SCORE = ["verdicts,calibration", "--by", "model"]


def located(program: str) -> str:
    """A worker's command gets no PATH."""
    return str(Path(shutil.which(program) or sys.exit(f"{program} is not on PATH")).resolve())


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("calls")
    parser.add_argument("prices", type=Path)
    parser.add_argument("scores")
    parser.add_argument("--horizon", default="7d,30d")
    parser.add_argument("--partitions", type=int)
    options = parser.parse_args()

    probity, prices = located("probity"), str(options.prices.resolve())
    resolve = [probity, "resolve", "-q", "--prices", prices, "--horizon", options.horizon]
    tally = [probity, "score", *SCORE, "-q", "--partial"]
    pipeline = f"{shlex.join(resolve)} | {shlex.join(tally)}"
    command = shlex.join([located("bash"), "-o", "pipefail", "-c", pipeline])

    with SparkContext(appName="probity") as spark, tempfile.TemporaryFile() as tallies:
        # Without checkCode, a partition that fails would silently go missing from the table.
        shards = spark.textFile(options.calls, options.partitions).pipe(command, checkCode=True)
        # Counting runs all partitions at once. The driver then holds only one at a time.
        shards.cache().count()
        tallies.writelines(f"{line}\n".encode() for line in shards.toLocalIterator())
        tallies.seek(0)
        merge = [probity, "score", "--merge", "-o", options.scores]
        return subprocess.run(merge, stdin=tallies).returncode


if __name__ == "__main__":
    sys.exit(main())
