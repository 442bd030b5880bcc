"""A network: named nodes joined by the minimum spanning tree of a metric."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
lazy import networkx

from fontnet.analysis.figure import Figure
from fontnet.analysis.metrics import NodeMetric
from fontnet.analysis.network_results import Cluster, LabelledPath, Neighbour
from fontnet.analysis.svg_map import draw_map
from fontnet.core import disk_cache
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.executors import THREAD_EXECUTOR, Executor
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.network.tree import Tree, find_hubs, find_path, get_sorted_edges, widen_distances
lazy from fontnet.network.clusters import (
    Clustering,
    compute_clustering,
    find_typical_nodes,
    list_members,
)
lazy from fontnet.network.pipeline import compute_map_arrays

Centrality = Literal["closeness", "eccentricity", "betweenness"]
CENTRALITIES: tuple[Centrality, ...] = get_args(Centrality)

_ALGORITHM_VERSION = b"network 1"
"""Part of every cache key. Change it when stored trees or layouts are no longer valid."""


class Network:
    """Callers address nodes by id, and arrays by their index in `ids`, which is ascending."""

    def __init__(
        self, ids: list[int], names: list[str], metric: NodeMetric, shapes: list[list[bytes]]
    ) -> None:
        self.ids, self.names, self.metric = ids, names, metric
        self.shapes = shapes
        """The shape codes that show the nodes, by character and then by node. It may be empty."""
        self._indices = {node_id: index for index, node_id in enumerate(ids)}
        self._arrays: ComputeOnceCache[disk_cache.Arrays] = ComputeOnceCache(1)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Network of {len(self):,} nodes>"

    def _repr_png_(self) -> bytes:
        return Figure("map", draw_map(self, None))._repr_png_()

    def __contains__(self, node_id: int) -> bool:
        return node_id in self._indices

    def get_node_index(self, node_id: int) -> int:
        """Return the index in `ids` of the node that `node_id` stands for."""
        if node_id not in self._indices:
            raise NotFoundError(f"the network has no node with the id {node_id}")
        return self._indices[node_id]

    def get_ids(self, indices: Iterable[int]) -> list[int]:
        """Return the ids of the nodes at `indices`."""
        return [self.ids[index] for index in indices]

    @cached_property
    def cache_key(self) -> str:
        """The same for any two networks with the same distances in the same order."""
        inputs = self.metric.list_cache_inputs()
        return disk_cache.compute_cache_key([_ALGORITHM_VERSION, str(len(self)).encode(), *inputs])

    def load_arrays(
        self, progress: ProgressCallback = ignore_progress, executor: Executor = THREAD_EXECUTOR
    ) -> disk_cache.Arrays:
        """Return the result of `compute_map_arrays`, computing it unless it is stored."""

        def compute_arrays() -> disk_cache.Arrays:
            tree = self.metric.compute_tree(progress, executor)
            progress("Laying out the map", 0, 1)
            return compute_map_arrays(tree)

        def load_or_compute() -> disk_cache.Arrays:
            stored = self._load_stored_arrays()
            return stored or disk_cache.load_or_compute_arrays(self.cache_key, compute_arrays)

        return self._arrays.get_or_compute(None, load_or_compute)

    def is_ready(self) -> bool:
        """Return whether `load_arrays` has nothing to compute."""
        if not self._arrays.get_cached(None) and (stored := self._load_stored_arrays()):
            self._arrays.get_or_compute(None, lambda: stored)
        return bool(self._arrays.get_cached(None))

    def _load_stored_arrays(self) -> disk_cache.Arrays | None:
        return disk_cache.load_cached_arrays(self.cache_key)

    @property
    def tree(self) -> Tree:
        """The minimum spanning tree, over node indices."""
        return Tree(*(self.load_arrays()[name] for name in Tree._fields))

    def compute_clustering(self, td: float) -> Clustering:
        """Return each node's cluster and centralities at the threshold `td`, by node index."""
        if not td >= 0:
            raise FontnetError(f"the threshold must be zero or more, not {td}")
        return compute_clustering(self.tree, td)

    def clusters(self, td: float, centrality: Centrality = "closeness") -> list[Cluster]:
        """Return the components joined by edges no longer than `td`, largest first.

        `centrality` chooses each cluster's typical node.
        """
        if centrality not in CENTRALITIES:
            raise FontnetError(f"centrality must be one of {CENTRALITIES}, got {centrality!r}")
        clustering = self.compute_clustering(td)
        typical_nodes = find_typical_nodes(clustering.cluster, getattr(clustering, centrality))
        return [
            Cluster(len(members), self.get_ids(members.tolist()), self.ids[typical])
            for members, typical in zip(
                list_members(clustering.cluster), typical_nodes.tolist(), strict=True
            )
        ]

    def hubs(self) -> list[int]:
        """Return the ids of the nodes of highest degree."""
        return self.get_ids(find_hubs(self.tree))

    def path(self, source: int, target: int) -> LabelledPath:
        """Return the path along the tree between two ids."""
        ends = self.get_node_index(source), self.get_node_index(target)
        indices, steps = find_path(self.tree, *ends)
        return LabelledPath(self.get_ids(indices), math.fsum(steps), steps).attach_labels(
            [self.names[index] for index in indices],
            [shapes[index] for shapes in self.shapes[:1] for index in indices],
        )

    def matrix(
        self, ids: Sequence[int] | None = None, progress: ProgressCallback = ignore_progress
    ) -> NDArray[np.float32]:
        """Return the square matrix of distances among `ids`, which default to `self.ids`."""
        indices = None if ids is None else np.array([*map(self.get_node_index, ids)], np.intp)
        return self.metric.compute_matrix(indices, progress)

    def nearest(self, face_id: int, top: int = 10) -> list[Neighbour]:
        """Return the `top` nodes nearest to a node, whether or not the tree joins them."""
        index = self.get_node_index(face_id)
        return self._find_nearest(index, np.arange(len(self)) != index, top)

    def _find_nearest(self, index: int, is_allowed: NDArray[np.bool_], top: int) -> list[Neighbour]:
        if top < 1:
            raise FontnetError(f"top must be at least 1, not {top}")
        indices, distances = self.metric.find_nearest(index, np.flatnonzero(is_allowed), top)
        widened = widen_distances(distances).tolist()
        return [*map(Neighbour, self.get_ids(indices), widened, strict=True)]

    def to_records(self, td: float | None = None) -> list[dict[str, Any]]:
        """Return a record for each node, as `pandas.DataFrame` accepts.

        With `td`, it includes the cluster and centralities.
        """
        positions = self.load_arrays()["positions"].tolist()
        nodes = [self._describe_node(index, x, y) for index, (x, y) in enumerate(positions)]
        if td is not None:
            for name, values in self.compute_clustering(td)._asdict().items():
                for node, value in zip(nodes, values.tolist(), strict=True):
                    node[name] = None if math.isnan(value) else value
        return nodes

    def _describe_node(self, index: int, x: float, y: float) -> dict[str, Any]:
        return {"id": self.ids[index], "name": self.names[index], "x": x, "y": y}

    def list_edges(self) -> list[dict[str, Any]]:
        """Return a record for each edge, lightest first."""
        columns = (column.tolist() for column in get_sorted_edges(self.tree))
        return [
            {"source": self.ids[lower], "target": self.ids[higher], "distance": distance}
            for lower, higher, distance in zip(*columns, strict=True)
        ]

    def to_networkx(self, td: float | None = None) -> networkx.Graph:
        """Return the tree, keyed by id. Edges have the distance as `distance` and as `weight`."""
        graph = networkx.Graph()
        for node in self.to_records(td):
            graph.add_node(node.pop("id"), **{k: v for k, v in node.items() if v is not None})
        for edge in self.list_edges():
            distance = edge["distance"]
            graph.add_edge(edge["source"], edge["target"], distance=distance, weight=distance)
        return graph
