"""The number of cores that this process can keep busy."""

import math
import os
from contextlib import suppress
from pathlib import Path

# A container's quota and its period, in versions 2 and 1 of Linux's control groups. Python's own count ignores them.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def core_count(groups: Path = Path("/sys/fs/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # with no quota, the file is missing or says "max" or -1
            quota, period = map(int, " ".join((groups / name).read_text() for name in names).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores
