"""The times of a new map, nearest fonts, similar fonts and style descriptors.

python -m benchmarks.speed.search [COLLECTION]     the bundled one by default
"""

import sys
from collections.abc import Callable
from functools import partial

import fontnet
from benchmarks.measurement import describe_machine, measure_median_seconds
from fontnet.analysis.metrics import compile_network_kernels
from fontnet.core.executors import THREAD_EXECUTOR
from fontnet.core.progress import ignore_progress
from fontnet.network.pipeline import compute_map_arrays
from fontnet.similarity.descriptors import describe_samples, read_samples

_TEXT = "Hamburgefonstiv"
_QUERY_COUNT = 12


def compute_new_map(collection: fontnet.Collection, char: str) -> None:
    metric = collection.network(char).metric
    compute_map_arrays(metric.compute_tree(ignore_progress, THREAD_EXECUTOR))


def main(collection: fontnet.Collection) -> None:
    print(f"{describe_machine()}; {collection!r}")
    compile_network_kernels(collection.network("A").shapes[0][:50])
    seconds = [measure_median_seconds(partial(compute_new_map, collection, c), 1) for c in "Rgk"]
    print(f"the map of a new character: {min(seconds):.2f} to {max(seconds):.2f} s")

    network = collection.network(_TEXT)
    query_ids = network.ids[:: len(network) // _QUERY_COUNT]
    print(
        f"first nearest: {measure_median_seconds(partial(network.nearest, query_ids[0]), 1):.2f} s"
    )
    searches: dict[str, Callable[[int], object]] = {
        f"the nearest 150 of {len(network):,} by {_TEXT!r}": partial(network.nearest, top=150),
        "similar fonts": partial(fontnet.find_similar, collection=collection),
    }
    for name, search in searches.items():
        seconds = [measure_median_seconds(partial(search, face_id), 3) for face_id in query_ids]
        print(f"{name}: {min(seconds):.3f} to {max(seconds):.3f} s")

    samples = read_samples(collection.store)[:1000]
    describe_samples(samples[:1])
    duration = measure_median_seconds(partial(describe_samples, samples), 1)
    print(f"describing {len(samples):,} faces: {duration:.1f} s")


if __name__ == "__main__":
    main(fontnet.Collection(sys.argv[1] if len(sys.argv) > 1 else None))
