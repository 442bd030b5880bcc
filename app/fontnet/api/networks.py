"""Exporting, tabulating and querying the network of a text."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from fontnet.analysis.export import EXPORT_FORMATS
from fontnet.analysis.font_network import FontNetwork
from fontnet.analysis.network_results import Cluster
from fontnet.api.collection import Collection, CollectionLike, PathLike, open_collection
from fontnet.api.outputs import open_output
from fontnet.api.paths import expand_home
from fontnet.api.text_chars import add_text, describe_unread_faces
from fontnet.core.errors import FontnetError
from fontnet.core.executors import open_executor
from fontnet.core.options import Metric
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.network.tree import widen_distances
lazy from fontnet.analysis.statistics import Study
lazy from fontnet.analysis.statistics_results import Tables
lazy from fontnet.api.faces import FaceFilter
lazy from fontnet.collection.query import find_face_by_name


class IncompleteNetworkWarning(UserWarning):
    """Faces are left out of a network because their font files could not be read."""


@dataclass
class ClusterList:
    clusters: list[Cluster]
    """Largest first."""


@dataclass
class DistanceMatrix:
    ids: list[int]
    distances: list[list[float]]


@dataclass
class NearestFace:
    id: int
    name: str
    distance: float


@dataclass
class NearestFaces:
    nearest: list[NearestFace]


def export(
    output: PathLike,
    collection: CollectionLike = None,
    text: str = "A",
    td: float | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    scheduler: str | None = None,
    metric: Metric = "chamfer",
) -> None:
    """Write the network of a text to a file.

    Parameters
    ----------
    output
        The file to write. Its extension selects the format. A collection, an examples file or a
        read-only file is never replaced.
    collection
        A collection, its path, or None for the bundled one.
    text
        The characters whose glyphs are compared.
    td
        If given, each node gets its cluster and centralities at this threshold.
    progress
        Called with the stage, the steps done and the total.
    scheduler
        The address of a Dask scheduler to compute the tree on.
    metric
        "chamfer" compares the glyphs of `text`, and "style" compares whole fonts.
    """
    path = expand_home(output)
    if not (export_format := EXPORT_FORMATS.get(path.suffix[1:].lower())):
        raise FontnetError(f"{path.name} must end in one of .{', .'.join(EXPORT_FORMATS)}")
    with open_output(path) as stream:
        network = open_network(collection, text, progress, metric)
        with open_executor(scheduler) as executor:
            network.load_arrays(progress, executor)
        export_format.write(network, td, stream)


def tables(
    collection: CollectionLike = None,
    text: str = "A",
    thresholds: Sequence[float] | None = None,
    k: int = 5,
    progress: ProgressCallback = ignore_progress,
    *,
    path: tuple[str, str] | None = None,
    metric: Metric = "chamfer",
) -> Tables:
    """Compute the numbers behind the font-network paper's tables and figures.

    Parameters
    ----------
    collection, text, progress, metric
        As for `export`.
    thresholds
        The values of T_D to tabulate; the paper's by default.
    k
        The number of clusters of the K-means baseline.
    path
        The names of two fonts, to add the tree path between them.
    """
    network = open_network(collection, text, progress, metric)
    endpoint_ids = [find_face_by_name(network.source, name).id for name in path or ()]
    network.load_arrays(progress)
    result = Study(network).tables(thresholds, k)
    result.path = network.path(*endpoint_ids) if endpoint_ids else None
    return result


def open_network(
    collection: CollectionLike,
    text: str,
    progress: ProgressCallback = ignore_progress,
    metric: Metric = "chamfer",
) -> FontNetwork:
    """Return the network of `text`, first reading its unbuilt characters from the font files.

    Issues an `IncompleteNetworkWarning` if some of those files cannot be read.
    """
    extended = add_text(open_collection(collection), text, progress)
    if message := describe_unread_faces(extended, text):
        warnings.warn(message, IncompleteNetworkWarning, stacklevel=3)
    return extended.network(text, metric)


def compute_distance_matrix(network: FontNetwork, face_ids: list[int]) -> DistanceMatrix:
    """Return the distances between the faces `face_ids`, in their order."""
    return DistanceMatrix(face_ids, widen_distances(network.matrix(face_ids)).tolist())


def find_nearest_faces(
    collection: Collection,
    network: FontNetwork,
    face_id: int,
    top: int,
    face_filter: FaceFilter,
    *,
    other_families: bool = False,
    others_only: bool = False,
) -> NearestFaces:
    """Return the `top` nodes of `network` nearest to a face, among those that pass the filter.

    `other_families` excludes the face's own family. `others_only` keeps only the faces of the
    collection that `collection` was joined with by `among`.
    """
    within = None
    if others_only and not (within := collection.others):
        raise FontnetError("bundled=true requires among=true")
    neighbours = network.nearest(
        face_id, top, other_families, within, allowed_ids=face_filter.select_face_ids(collection)
    )
    return NearestFaces(
        [NearestFace(id_, collection.face(id_).name, distance) for id_, distance in neighbours]
    )
