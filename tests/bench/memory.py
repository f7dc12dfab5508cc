"""Measures the daemon's peak memory on bodies of `{}`, in 2 GB of address space.

Usage: python3 tests/bench/memory.py     QORD names the program (default: build/qord).
"""

import collections
import concurrent.futures
import re
import resource
import sys
import tempfile
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1] / "api")

import designs  # noqa: E402
from harness import Daemon  # noqa: E402

TARGET_MIB = 512
# An object weighs 6 of the 8,000,000 values that a body may hold.
MOST_OBJECTS = 8_000_000 // 6 - 1
CASES = [(10 ** 7, 1), (10 ** 7, 64), (MOST_OBJECTS, 1), (MOST_OBJECTS, 4)]


def status_mib(daemon, field):
    text = Path(f"/proc/{daemon.process.pid}/status").read_text(encoding="utf-8")
    return int(re.search(rf"^{field}:\s+(\d+) kB", text, re.M)[1]) / 1024


def measure(daemon, objects, clients):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (2 * 10 ** 9,) * 2)
    body = b"[" + b"{}," * (objects - 1) + b"{}]"
    with concurrent.futures.ThreadPoolExecutor(clients) as pool:
        # The queries differ, or all would share one job.
        statuses = collections.Counter(pool.map(
            lambda turn: daemon.post(f"/estimate?clock_mhz={100 + turn}", body).status,
            range(clients)))
    daemon.estimate(designs.request())
    replies = ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items()))
    peak, after = status_mib(daemon, "VmHWM"), status_mib(daemon, "VmRSS")
    print(f"| {len(body) / 1e6:.0f} MB | {clients} | {replies} | {peak:.0f} MiB "
          f"| {peak / TARGET_MIB:.2f} | {after:.0f} MiB |")


def main():
    print(f"| Body | Clients | Replies | Peak | Against {TARGET_MIB} MiB | Afterwards |")
    print("|---" * 6 + "|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            daemon = Daemon(Path(folder) / "qord.db", "--workers", 2)
            try:
                measure(daemon, *case)
            finally:
                daemon.stop()


if __name__ == "__main__":
    main()
