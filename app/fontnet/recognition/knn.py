"""Nearest-neighbour voting in a font network, as the font-network paper proposes.

The network is one minimum spanning tree over typical bundled glyphs of all letters and digits,
built by scripts/data/build_knn_index.py. The glyphs nearest to the image vote for their own
characters. So do their neighbours in the tree, with a weight that decays with the edge's length.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import LETTERS_AND_DIGITS, Bitmap
from fontnet.network.distance.chamfer import chamfer_matrix
from fontnet.recognition.results import Neighbour

INDEX_PATH = get_package_path("data/knn_index.npz")
_SHORTLIST_SIZE = 23
"""The number of glyphs whose exact Chamfer distance is computed."""
_NEAREST_COUNT = 5
_DECAY_DISTANCE = 0.6
"""The distance, in pixels, over which a vote falls to 1/e."""
_TREE_VOTE_WEIGHT = 0.5


class KnnIndex(NamedTuple):
    """The arrays of INDEX_PATH. Unless stated, each has a row for each node."""

    char_indices: NDArray[np.uint8]
    face_indices: NDArray[np.uint16]
    face_names: NDArray[np.str_]
    """Indexed by `face_indices`."""
    shape_data: NDArray[np.uint8]
    """The encoded glyphs, concatenated."""
    shape_offsets: NDArray[np.int32]
    parents: NDArray[np.int16]
    """Negative for the root."""
    edge_lengths: NDArray[np.float32]
    descriptor_mean: NDArray[np.float32]
    principal_axes: NDArray[np.float32]
    """(descriptor length, projected length)."""
    projections: NDArray[np.floating]

    def get_shape(self, node: int) -> bytes:
        return self.shape_data[self.shape_offsets[node] : self.shape_offsets[node + 1]].tobytes()

    def list_edges(self, node: int) -> list[tuple[int, float]]:
        """Return the adjacent nodes and the lengths of the edges to them."""
        children = np.flatnonzero(self.parents == node).tolist()
        edges = [(child, float(self.edge_lengths[child])) for child in children]
        if self.parents[node] >= 0:
            edges.append((int(self.parents[node]), float(self.edge_lengths[node])))
        return edges


class _Vote(NamedTuple):
    weight: float
    distance: float
    parent_index: int | None


def compute_coarse_descriptor(bitmap: Bitmap) -> NDArray[np.float32]:
    """Return a 10 × 10 distance map, flattened, which shortlists glyphs for exact comparison."""
    coarse = cv2.resize(bitmap.view(np.uint8) * 255, (40, 40), interpolation=cv2.INTER_AREA)
    is_background = coarse <= coarse.max() // 4
    distances = cv2.distanceTransform(is_background.view(np.uint8), cv2.DIST_L2, 3)
    descriptor = cv2.resize(np.sqrt(distances), (10, 10), interpolation=cv2.INTER_AREA)
    return np.asarray(descriptor, np.float32).ravel()


def find_neighbours(bitmap: Bitmap) -> list[Neighbour]:
    """Return the glyphs nearest to `bitmap`, nearest first, and then their tree neighbours."""
    index, squared_norms = _load_index()
    query = (compute_coarse_descriptor(bitmap) - index.descriptor_mean) @ index.principal_axes
    coarse_distances = squared_norms - 2 * index.projections @ query
    shortlist = np.argpartition(coarse_distances, _SHORTLIST_SIZE)[:_SHORTLIST_SIZE].tolist()
    bitmaps = decode_shapes([*map(index.get_shape, shortlist)])
    distances = chamfer_matrix(np.concatenate([[bitmap], bitmaps]))[0, 1:]
    weights = np.exp((distances.min() - distances) / _DECAY_DISTANCE)
    votes = {
        shortlist[rank]: _Vote(weights[rank], distances[rank], None)
        for rank in np.argsort(distances, kind="stable")[:_NEAREST_COUNT]
    }
    for parent_index, (node, vote) in enumerate([*votes.items()]):
        for adjacent, length in index.list_edges(node):
            weight = _TREE_VOTE_WEIGHT * vote.weight * np.exp(-length / _DECAY_DISTANCE)
            votes.setdefault(adjacent, _Vote(weight, length, parent_index))
    total_weight = sum(vote.weight for vote in votes.values())
    return [
        Neighbour(
            LETTERS_AND_DIGITS[index.char_indices[node]],
            str(index.face_names[index.face_indices[node]]),
            float(vote.weight / total_weight),
            round(float(vote.distance), 3),
            vote.parent_index,
            index.get_shape(node),
        )
        for node, vote in votes.items()
    ]


def sum_votes(neighbours: Iterable[Neighbour]) -> NDArray[np.float64]:
    """Return the fraction of the vote for each of LETTERS_AND_DIGITS."""
    votes = np.zeros(len(LETTERS_AND_DIGITS))
    for neighbour in neighbours:
        votes[LETTERS_AND_DIGITS.index(neighbour.char)] += neighbour.weight
    return votes


@cache
def _load_index() -> tuple[KnnIndex, NDArray[np.float32]]:
    """Return the index and the squared norm of each projection."""
    with np.load(INDEX_PATH) as arrays:
        index = KnnIndex(**arrays)
    projections = index.projections.astype(np.float32)
    return index._replace(projections=projections), (projections**2).sum(axis=1)
