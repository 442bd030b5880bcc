"""A real Dask scheduler and two workers, as separate processes on loopback."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

_LOOPBACK_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def run_local_cluster(directory: Path) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Yield the scheduler's address and the workers' processes, which work in `directory`."""
    scheduler_file = directory / "scheduler.json"
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(directory)}
    with ExitStack() as stack:

        def start_process(*arguments: str) -> subprocess.Popen[bytes]:
            options = [*arguments, *_LOOPBACK_OPTIONS, "--scheduler-file", str(scheduler_file)]
            command = [sys.executable, "-m", "dask", *options]
            process = subprocess.Popen(
                command, cwd=directory, env=environment, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler", "--port", "0")
        workers = [start_process("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (scheduler_file.exists() and scheduler_file.read_bytes().rstrip().endswith(b"}")):
            assert scheduler.poll() is None, "the scheduler did not start"
            time.sleep(0.05)
        address = json.loads(scheduler_file.read_bytes())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(workers), timeout=120)
        yield address, workers
