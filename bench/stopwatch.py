"""Runs a command, and prints its seconds and the peak MiB of its largest process.

A child's peak starts at its parent's size, so this runs as a small process of its own.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
print(time.perf_counter() - start, usage.ru_maxrss / unit)
sys.exit(os.waitstatus_to_exitcode(status))
