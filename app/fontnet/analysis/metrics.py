"""The metrics that a network can be built on, behind one protocol.

A metric holds the distances among the n nodes of one network, which it addresses by index.
Compiled code is imported lazily, so that a cached network is shown without waiting for numba.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from fontnet.core.executors import Executor
from fontnet.core.progress import ProgressCallback
from fontnet.network.mst.prim import grow_prim_tree
from fontnet.network.tree import Tree
lazy from fontnet.glyphs.codec import decode_in_batches
lazy from fontnet.network.distance.boundary_runs import (
    BoundaryRuns,
    extract_runs_from_shapes,
    select_glyphs,
)
lazy from fontnet.network.distance.chamfer import (
    compute_text_matrix,
    iterate_matrix_bands,
)
lazy from fontnet.network.distance.nearest import find_nearest
lazy from fontnet.network.mst.pruned import compute_spanning_tree
lazy from fontnet.network.pipeline import compute_map_arrays

type Distances = NDArray[np.float32]

_THUMBNAIL_SIZES = ((1, 50), (8, 25), (np.inf, 10))
"""The side in pixels of the baselines' thumbnails, for texts of up to so many characters."""


class NodeMetric(Protocol):
    """Symmetric, non-negative distances among n nodes."""

    def list_cache_inputs(self) -> Iterable[bytes]:
        """Return data that determines every distance."""

    def compute_tree(self, progress: ProgressCallback, executor: Executor) -> Tree:
        """Return the exact minimum spanning tree."""

    def compute_matrix(
        self, indices: NDArray[np.intp] | None, progress: ProgressCallback
    ) -> Distances:
        """Return the distances among the nodes at `indices`, or among all nodes."""

    def iterate_bands(self, row_count: int) -> Iterator[Distances]:
        """Yield the full matrix, `row_count` rows at a time."""

    def find_nearest(
        self, index: int, allowed: NDArray[np.intp], count: int
    ) -> tuple[NDArray[np.intp], Distances]:
        """Return the `count` nodes among `allowed` that are nearest to a node, and their
        distances, sorted by distance and then by index."""

    def compute_features(self) -> NDArray[np.float32]:
        """Return a vector for each node, for the K-means and PCA baselines."""


class FaceMetric(Protocol):
    """A distance between whole faces."""

    def get_fingerprint(self, face_id: int) -> bytes:
        """Return data that is equal for faces at distance zero."""

    def create_metric(self, face_ids: Iterable[int]) -> NodeMetric:
        """Return the metric whose nodes are these faces, in this order."""


class ChamferMetric:
    """The mean Chamfer distance over a text. `shapes` is indexed by character and then by node."""

    def __init__(self, shapes: Sequence[Sequence[bytes]]) -> None:
        self._shapes = shapes

    @cached_property
    def runs(self) -> list[BoundaryRuns]:
        """Each character's glyphs, in the form that the kernels take."""
        return [extract_runs_from_shapes(shapes) for shapes in self._shapes]

    def list_cache_inputs(self) -> Iterable[bytes]:
        return (shape for shapes in self._shapes for shape in shapes)

    def compute_tree(self, progress: ProgressCallback, executor: Executor) -> Tree:
        progress("Preparing glyphs", 0, 1)
        return compute_spanning_tree(self.runs, progress, executor)

    def compute_matrix(
        self, indices: NDArray[np.intp] | None, progress: ProgressCallback
    ) -> Distances:
        if indices is None:
            return compute_text_matrix(self.runs, progress)
        subsets = ([shapes[index] for index in indices] for shapes in self._shapes)
        return compute_text_matrix([*map(extract_runs_from_shapes, subsets)], progress)

    def iterate_bands(self, row_count: int) -> Iterator[Distances]:
        return iterate_matrix_bands(self.runs, row_count)

    def find_nearest(
        self, index: int, allowed: NDArray[np.intp], count: int
    ) -> tuple[NDArray[np.intp], Distances]:
        query = [select_glyphs(runs, np.array([index])) for runs in self.runs]
        return find_nearest(query, self.runs, allowed, count)

    def compute_features(self) -> NDArray[np.float32]:
        size = next(size for limit, size in _THUMBNAIL_SIZES if len(self._shapes) <= limit)
        thumbnails = [
            [
                cv2.resize(
                    bitmap.view(np.uint8) * 255, (size, size), interpolation=cv2.INTER_AREA
                ).ravel()
                for batch in decode_in_batches(shapes)
                for bitmap in batch
            ]
            for shapes in self._shapes
        ]
        return np.hstack(thumbnails, dtype=np.float32) / np.float32(255)


class RowMetric(ABC):
    """A metric whose rows are cheap to compute from `data`, which has a row a node."""

    def __init__(self, data: NDArray[np.floating]) -> None:
        self._data = data

    @abstractmethod
    def compute_rows(self, rows: NDArray[np.intp] | slice) -> Distances:
        """Return the distances from some nodes to all nodes."""

    def list_cache_inputs(self) -> Iterable[bytes]:
        return type(self).__name__.encode(), self._data.tobytes()

    def compute_tree(self, progress: ProgressCallback, executor: Executor) -> Tree:
        progress("Measuring distances", 0, 1)
        return grow_prim_tree(
            len(self._data), lambda node: self.compute_rows(slice(node, node + 1))[0]
        )

    def compute_matrix(
        self, indices: NDArray[np.intp] | None, progress: ProgressCallback
    ) -> Distances:
        if indices is None:
            return self.compute_rows(np.arange(len(self._data)))
        return self.compute_rows(indices)[:, indices]

    def iterate_bands(self, row_count: int) -> Iterator[Distances]:
        for start in range(0, len(self._data), row_count):
            yield self.compute_rows(slice(start, start + row_count))

    def find_nearest(
        self, index: int, allowed: NDArray[np.intp], count: int
    ) -> tuple[NDArray[np.intp], Distances]:
        distances = self.compute_rows(slice(index, index + 1))[0]
        nearest = allowed[np.lexsort((allowed, distances[allowed]))[:count]]
        return nearest, distances[nearest]

    def compute_features(self) -> NDArray[np.float32]:
        return self._data.astype(np.float32)


class MatrixMetric(RowMetric):
    """Distances that are given as a symmetric (n, n) float32 matrix."""

    def compute_rows(self, rows: NDArray[np.intp] | slice) -> Distances:
        return self._data[rows].astype(np.float32, copy=False)


def compile_network_kernels(shapes: Sequence[bytes]) -> None:
    """Load or compile the kernels of a new network, by mapping a few dozen `shapes`."""
    compute_map_arrays(compute_spanning_tree([extract_runs_from_shapes(shapes)]))
