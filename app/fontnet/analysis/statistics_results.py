"""The results of a `Study`. Faces are given by id, and the field names are keys of its JSON."""

from dataclasses import dataclass

from fontnet.analysis.network_results import NetworkPath
from fontnet.core.markup import format_html_table


@dataclass
class TypicalFaces:
    """A cluster's size, and its typical face by each centrality."""

    size: int
    closeness: int
    eccentricity: int
    betweenness: int


@dataclass
class ThresholdCurve:
    """The cluster count and the largest size at each threshold where clusters merge."""

    td: list[float]
    clusters: list[int]
    largest: list[int]

    def to_records(self) -> list[dict[str, float]]:
        """Return a record for each threshold, as `pandas.DataFrame` accepts."""
        rows = zip(self.td, self.clusters, self.largest, strict=True)
        return [{"td": td, "clusters": count, "largest": size} for td, count, size in rows]

    def __repr__(self) -> str:
        return f"<ThresholdCurve of {len(self.td):,} steps, up to {self.td[-1]:.3g}>"


@dataclass
class DegreeStatistics:
    histogram: list[int]
    """The number of nodes of each degree, from 0."""
    hubs: list[int]
    runners_up: list[int]
    """The nodes of the second highest degree."""


@dataclass
class Partition:
    """A summary of one clustering."""

    sizes: list[int]
    """In descending order."""
    small_clusters: int
    """The number of clusters with at least two nodes and at most `Comparison.small_size`."""
    neighbours_together: int
    """The number of nodes that share a cluster with their true nearest neighbour."""
    examples: list[int]
    """A representative face of each of the largest clusters."""

    def __repr__(self) -> str:
        return f"<Partition into {len(self.sizes):,} clusters, the largest of {self.sizes[0]:,}>"


@dataclass
class NeighbourPreservation:
    """How many nodes have their true nearest neighbour beside them in a 2D layout."""

    as_nearest: int
    among_five: int


@dataclass
class Comparison:
    """The network beside K-means, and its map beside a scatter of two principal components."""

    nodes: int
    small_size: int
    network: Partition
    k_means: Partition
    map: NeighbourPreservation
    scatter: NeighbourPreservation
    variance: float
    """The fraction of the variance that the scatter's two components explain."""
    ids: list[int]
    x: list[float]
    y: list[float]
    k_means_cluster: list[int]

    def to_records(self) -> list[dict[str, float]]:
        """Return each node's position in the scatter, as `pandas.DataFrame` accepts."""
        rows = zip(self.ids, self.x, self.y, self.k_means_cluster, strict=True)
        return [dict(zip(("id", "x", "y", "k_means_cluster"), row, strict=True)) for row in rows]

    def __repr__(self) -> str:
        return (
            f"<Comparison of {self.nodes:,} nodes: network={self.network}, k_means={self.k_means}>"
        )


@dataclass
class ThresholdLevel:
    """The number of clusters at a threshold, and the largest of them."""

    td: float
    clusters: int
    largest: list[TypicalFaces]


@dataclass
class Tables:
    """All of the font-network paper's numbers for one network."""

    text: str
    nodes: int
    levels: list[ThresholdLevel]
    curve: ThresholdCurve
    degrees: DegreeStatistics
    comparison: Comparison | None
    """At the first threshold. None for a network of fewer than three nodes."""
    names: dict[int, str]
    path: NetworkPath | None = None
    """Between the two faces that were requested."""

    def to_records(self) -> list[dict[str, float]]:
        """Return a record for each threshold, as `pandas.DataFrame` accepts."""
        return [
            {"td": level.td, "clusters": level.clusters}
            | {f"size_{rank}": cluster.size for rank, cluster in enumerate(level.largest, 1)}
            for level in self.levels
        ]

    def __repr__(self) -> str:
        return f"<Tables of {self.nodes:,} nodes at {len(self.levels)} thresholds>"

    def _repr_html_(self) -> str:
        return format_html_table(f"Clusters of {self.nodes:,} nodes", self.to_records())
