"""Measuring time and memory."""

import platform
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from fontnet.core.executors import count_cores


def measure_peak_megabytes() -> float:
    """Return this process's peak resident memory."""
    if sys.platform == "win32":
        return float(psutil.Process().memory_info().peak_wset / 1e6)
    if sys.platform == "linux":  # getrusage would count the memory of the parent.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure_median_seconds(function: Callable[[], object], run_count: int) -> float:
    """Return the median wall time of `run_count` calls of `function`."""
    durations = []
    for _ in range(run_count):
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations)


def describe_machine() -> str:
    return f"{platform.machine()}, {count_cores()} cores, Python {platform.python_version()}"
