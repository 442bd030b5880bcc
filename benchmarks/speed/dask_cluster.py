"""A real Dask scheduler and two one-thread workers on loopback, one killed midway.

python -m benchmarks.speed.dask_cluster [DIRECTORY]

It builds 300 fonts of DIRECTORY, or of the installed ones, and then the tree of 13,860 glyphs.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import fontnet
from benchmarks.fixtures import PAPER_SIZE, copy_font_sample, load_real_glyphs
from benchmarks.local_cluster import run_local_cluster
from benchmarks.measurement import describe_machine
from fontnet.core.executors import open_executor
from fontnet.core.progress import ignore_progress
from fontnet.network.distance.boundary_runs import extract_runs_from_shapes
from fontnet.network.mst.pruned import compute_spanning_tree


def main(work_directory: Path) -> None:
    print(describe_machine())
    fonts = copy_font_sample(sys.argv[1:], 300, work_directory / "fonts")
    shapes = [glyph.shape for glyph in load_real_glyphs(2 * PAPER_SIZE)]
    characters = [extract_runs_from_shapes(shapes)]
    compute_spanning_tree(characters)  # Loads the kernels.
    start_time = time.perf_counter()
    expected = compute_spanning_tree(characters)
    print(f"tree of {len(shapes):,} glyphs, locally: {time.perf_counter() - start_time:.1f} s")

    with run_local_cluster(work_directory) as (address, workers):
        start_time = time.perf_counter()
        report = fontnet.build(fonts, work_directory / "remote.fontnet", scheduler=address)
        seconds = time.perf_counter() - start_time
        print(f"{report.faces} faces and their network on Dask: {seconds:.1f} s")

        def kill_worker(stage: str, done: int, total: int) -> None:
            if stage.startswith("Ruling out") and done == total // 3:
                workers[0].kill()

        with open_executor(address) as executor:
            for name, progress in ("both workers", ignore_progress), ("one killed", kill_worker):
                start_time = time.perf_counter()
                tree = compute_spanning_tree(characters, progress, executor)
                seconds = time.perf_counter() - start_time
                is_equal = all(map(np.array_equal, tree, expected, strict=True))
                print(f"tree on Dask, {name}: {seconds:.1f} s; the same tree: {is_equal}")
        assert workers[0].poll() is not None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
