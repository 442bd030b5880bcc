"""The analyses of the font-network paper (its section 4), for any network."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fontnet.analysis.font_network import FontNetwork
from fontnet.analysis.graph import CENTRALITIES, Network
from fontnet.analysis.statistics_results import (
    Comparison,
    DegreeStatistics,
    NeighbourPreservation,
    Partition,
    Tables,
    ThresholdCurve,
    ThresholdLevel,
    TypicalFaces,
)
from fontnet.core.errors import FontnetError
from fontnet.core.limits import MAX_K_MEANS_CLUSTERS
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.network.clusters import find_typical_nodes
from fontnet.network.tree import count_degrees, get_sorted_edges
lazy from fontnet.network.baselines import (
    compute_principal_components,
    count_preserved_neighbours,
    find_nearest_neighbours,
    run_k_means,
)

_DEFAULT_THRESHOLDS = (0.3, 0.4, 0.5, 0.7, 1.0)
_CLUSTERS_PER_LEVEL = 5
_MIN_COMPARISON_NODES = 3
_SMALL_CLUSTER_FRACTION, _MIN_SMALL_CLUSTER_LIMIT = 0.01, 3
_CACHED_K_MEANS_RUNS = 8


class Study:
    """The statistics of `network`. A parameter named `td` is the threshold T_D."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._k_means_labels: ComputeOnceCache[NDArray[np.intp]] = ComputeOnceCache(
            _CACHED_K_MEANS_RUNS
        )

    def __repr__(self) -> str:
        return f"<Study of {self.network!r}>"

    def tables(self, thresholds: Sequence[float] | None = None, k: int = 5) -> Tables:
        """Return every statistic, with `k` clusters for K-means."""
        network, thresholds = self.network, thresholds or _DEFAULT_THRESHOLDS
        levels = []
        for td in thresholds:
            clusters = self.typicals(td, top=None)
            levels.append(ThresholdLevel(td, len(clusters), clusters[:_CLUSTERS_PER_LEVEL]))
        can_compare = len(network) >= _MIN_COMPARISON_NODES
        return Tables(
            text=network.chars if isinstance(network, FontNetwork) else "",
            nodes=len(network),
            levels=levels,
            curve=self.curve(),
            degrees=self.degrees(),
            comparison=self.comparison(thresholds[0], k) if can_compare else None,
            names=dict(zip(network.ids, network.names, strict=True)),
        )

    def typicals(self, td: float, top: int | None = 5) -> list[TypicalFaces]:
        """Return the typical faces of the `top` largest clusters (the paper's figure 11)."""
        return self._convert_rows(self._compute_typical_rows(td)[:top])

    def list_typicals_across(self, thresholds: Iterable[float]) -> list[TypicalFaces]:
        """Return the typical faces of each cluster of two or more at any of `thresholds`, once."""
        rows = np.concatenate(
            [rows[rows[:, 0] > 1] for rows in map(self._compute_typical_rows, thresholds)]
        )
        _, distinct = np.unique(rows[:, 0] * len(self.network) + rows[:, 1], return_index=True)
        return self._convert_rows(rows[distinct])

    def _compute_typical_rows(self, td: float) -> NDArray[np.intp]:
        """Return a row a cluster: its size, then its typical node's index by each centrality."""
        clustering = self.network.compute_clustering(td)
        typical_nodes = [
            find_typical_nodes(clustering.cluster, getattr(clustering, centrality))
            for centrality in CENTRALITIES
        ]
        return np.column_stack([np.bincount(clustering.cluster), *typical_nodes])

    def _convert_rows(self, rows: NDArray[np.intp]) -> list[TypicalFaces]:
        return [TypicalFaces(size, *self.network.get_ids(nodes)) for size, *nodes in rows.tolist()]

    def curve(self) -> ThresholdCurve:
        """Return the number of clusters and the largest size against T_D (figure 10)."""
        count = len(self.network)
        thresholds = np.concatenate([[0.0], get_sorted_edges(self.network.tree).weight])
        largest = np.concatenate([[min(count, 1)], self.network.load_arrays()["largest"]])
        steps = np.flatnonzero(np.diff(thresholds, append=np.inf))
        return ThresholdCurve(
            thresholds[steps].tolist(), (count - steps).tolist(), largest[steps].tolist()
        )

    def degrees(self) -> DegreeStatistics:
        """Return the histogram of degrees and the hubs (figures 8 and 9)."""
        degrees = count_degrees(self.network.tree)
        runners_up = np.flatnonzero(np.isin(degrees, np.unique(degrees)[-2:-1]))
        return DegreeStatistics(
            np.bincount(degrees).tolist(), self.network.hubs(), self.network.get_ids(runners_up)
        )

    @cached_property
    def _principal_components(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return compute_principal_components(self.network.metric.compute_features())

    def comparison(self, td: float, k: int = 5) -> Comparison:
        """Compare the network with K-means of `k` clusters (table 1) and with PCA."""
        network, count = self.network, len(self.network)
        if count < _MIN_COMPARISON_NODES:
            raise FontnetError(f"a comparison needs three different glyphs or more, not {count}")
        if not 1 <= k <= MAX_K_MEANS_CLUSTERS:
            raise FontnetError(f"K must be from 1 to {MAX_K_MEANS_CLUSTERS}, not {k}")
        clustering, (scores, variances) = network.compute_clustering(td), self._principal_components
        labels = self._k_means_labels.get_or_compute(k, lambda: run_k_means(scores, k))
        neighbours = find_nearest_neighbours(network.tree)
        small_size = max(_MIN_SMALL_CLUSTER_LIMIT, int(count * _SMALL_CLUSTER_FRACTION))

        def summarize_partition(cluster: NDArray[np.intp], rank: NDArray[np.number]) -> Partition:
            sizes = np.bincount(cluster)
            return Partition(
                sizes.tolist(),
                int(np.count_nonzero((sizes >= 2) & (sizes <= small_size))),
                int(np.count_nonzero(cluster == cluster[neighbours])),
                network.get_ids(find_typical_nodes(cluster, rank)[:k]),
            )

        def measure_preservation(positions: NDArray[np.float64]) -> NeighbourPreservation:
            return NeighbourPreservation(
                as_nearest=count_preserved_neighbours(positions, neighbours, 1),
                among_five=count_preserved_neighbours(positions, neighbours, 5),
            )

        arrays = network.load_arrays()
        return Comparison(
            nodes=count,
            small_size=small_size,
            network=summarize_partition(clustering.cluster, clustering.closeness),
            k_means=summarize_partition(labels, count - np.argsort(arrays["prominence"])),
            map=measure_preservation(arrays["positions"]),
            scatter=measure_preservation(scores[:, :2]),
            variance=float(variances[:2].sum()),
            ids=network.ids,
            x=scores[:, 0].round(3).tolist(),
            y=scores[:, 1].round(3).tolist(),
            k_means_cluster=labels.tolist(),
        )
