"""Time and peak memory of a whole network, at the paper's size and at ten times that.

python -m benchmarks.speed.scale [GLYPHS...]

Each size runs in a process of its own, from opening the collection to the finished map, with
the kernels compiled. The largest is then served, to time the page's requests.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

import fontnet
from benchmarks.fixtures import PAPER_SIZE, load_real_glyphs, write_collection
from benchmarks.measurement import describe_machine, measure_peak_megabytes
from benchmarks.server import run_server
from fontnet.analysis.metrics import compile_network_kernels
from fontnet.core.disk_cache import load_or_compute_arrays
from fontnet.core.executors import THREAD_EXECUTOR
from fontnet.network.distance.boundary_runs import extract_runs_from_shapes
from fontnet.network.mst.pruned import compute_pruned_tree
from fontnet.network.pipeline import compute_map_arrays

_WARM_UP_GLYPHS = 300


def measure_network(path: str) -> None:
    start_time, stage_starts = time.perf_counter(), {"Opening": 0.0}

    def record_stage(stage: str, done: int, total: int) -> None:
        stage_starts.setdefault(stage, round(time.perf_counter() - start_time, 1))

    network = fontnet.Collection(path).network("A")
    tree = network.metric.compute_tree(record_stage, THREAD_EXECUTOR)
    record_stage("Laying out the map", 0, 1)
    arrays = compute_map_arrays(tree)
    print(
        f"{len(network):,} glyphs: the tree in {stage_starts['Laying out the map']} s,"
        f" the map in {time.perf_counter() - start_time:.1f} s"
        f" ({time.process_time():.0f} s of CPU), peak {measure_peak_megabytes():,.0f} MB"
    )
    print("  stages began at", json.dumps(stage_starts))
    load_or_compute_arrays(network.cache_key, lambda: arrays)  # For the server.


def measure_requests(path: Path) -> None:
    face_id = next(iter(fontnet.Collection(path).faces))
    calls = ["map", "shapes", "typicals", "clusters", f"nearest?id={face_id}", "faces?q=9&top=40"]
    with (
        run_server(str(path)) as address,
        httpx2.Client(base_url=address, timeout=600, trust_env=False) as client,
    ):
        for call in calls:
            responses = [client.get(f"api/{call}").raise_for_status() for _ in range(2)]
            cold, warm = (response.elapsed.total_seconds() for response in responses)
            megabytes = responses[0].num_bytes_downloaded / 1e6
            print(
                f"  {call.partition('?')[0]}: {cold:.2f} s, then {warm:.2f} s, {megabytes:.1f} MB"
            )


def main(work_directory: Path, sizes: list[int]) -> None:
    print(describe_machine(), flush=True)
    shapes = [glyph.shape for glyph in load_real_glyphs(_WARM_UP_GLYPHS)]
    compile_network_kernels(shapes)
    compute_pruned_tree([extract_runs_from_shapes(shapes)], group_size=1)
    program = "import sys, benchmarks.speed.scale as scale; scale.measure_network(sys.argv[1])"
    for size in sizes:
        write_collection(path := work_directory / f"{size}.fontnet", size)
        subprocess.run([sys.executable, "-c", program, path], check=True)
    measure_requests(work_directory / f"{max(sizes)}.fontnet")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), [*map(int, sys.argv[1:])] or [PAPER_SIZE, 10 * PAPER_SIZE])
