"""Writes small synthetic files with other programs' libraries, for the readers' tests.

usage: make_foreign_files.py FOLDER
"""

import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def workbook(path: Path) -> None:
    book = openpyxl.Workbook()
    calls = book.active
    calls.title = "Calls"
    calls.append(["Synthetic calls"])
    calls.append([])
    calls.append(["Date", "Code", "Close", "Held", "Note"])
    calls.append([date(2024, 1, 2), "000001", 1.234, True, "two\nlines"])
    calls.append([datetime(2024, 1, 15, 9, 30), 600519, 1700, False])
    other = book.create_sheet("Other")
    other.append(["x"])
    other.append([1])
    book.save(path)


def merged(path: Path) -> None:
    """As pandas saves the outer level of an index."""
    book = openpyxl.Workbook()
    for row in (["model", "run"], ["a", 1], [None, 2], ["b", 1]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(path)


def parquet(path: Path) -> None:
    midnight = datetime(2024, 1, 2, tzinfo=ZoneInfo("Asia/Shanghai"))
    table = pa.table({
        "local": pa.array([midnight, None], pa.timestamp("us", "Asia/Shanghai")),
        "naive": pa.array([datetime(2024, 1, 2, 9, 30), None], pa.timestamp("ns")),
        "day": [date(2024, 1, 2), None],
        "price": pa.array([Decimal("1234.50"), None], pa.decimal128(10, 2)),
        "single": pa.array([0.1, float("nan")], pa.float32()),
        "verdict": pa.array(["BUY", "SELL"]).dictionary_encode(),
        "truth": pa.array([["BUY", "HOLD"], []], pa.large_list(pa.large_string())),
        "weights": pa.array([[("gold", 1)], None], pa.map_(pa.string(), pa.uint8())),
        "resolve": [{"status": "ok"}, {"status": "skipped"}],
    })  # fmt: skip
    pq.write_table(table, path, compression="zstd")


if __name__ == "__main__":
    workbook(Path(sys.argv[1], "calls.xlsx"))
    merged(Path(sys.argv[1], "merged.xlsx"))
    parquet(Path(sys.argv[1], "pyarrow.parquet"))
