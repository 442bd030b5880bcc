"""K-means and principal components, the baselines that the paper compares the network with."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.linalg import qr, svd
from scipy.spatial import KDTree

from fontnet.network.tree import Tree, get_sorted_edges

_K_MEANS_RESTARTS = 4
_K_MEANS_ITERATIONS = 40
_SUBSPACE_ITERATIONS = 5


def compute_principal_components(
    vectors: NDArray[np.float32], component_count: int = 64
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Project `vectors`, of shape (n, features), on their leading principal components.

    Returns the scores, of shape (n, components), and each component's fraction of the variance.
    It uses seeded subspace iteration (Halko, Martinsson and Tropp), which is linear in n.
    """
    centred = vectors - vectors.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((len(centred), component_count), np.float32)
    for _ in range(_SUBSPACE_ITERATIONS):
        basis = qr(centred @ (centred.T @ basis), mode="economic")[0]
    rotation, singular_values, _ = svd(basis.T @ centred, full_matrices=False)
    scores = (basis @ rotation * singular_values).astype(np.float64)
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(scores.shape[1])])
    total_variance = float(np.square(centred).sum(dtype=np.float64)) or 1
    return scores, (scores**2).sum(axis=0) / total_variance


def run_k_means(points: NDArray[np.float64], k: int) -> NDArray[np.intp]:
    """Return each point's cluster, numbered by descending size, from the best of a few runs."""
    k = min(k, len(np.unique(points, axis=0)))
    with warnings.catch_warnings(action="ignore"):  # An empty cluster only makes a run lose.
        runs = [
            kmeans2(points, k, _K_MEANS_ITERATIONS, minit="++", seed=seed)
            for seed in range(_K_MEANS_RESTARTS)
        ]
    _, labels = min(runs, key=lambda run: ((points - run[0][run[1]]) ** 2).sum())
    size_ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return np.asarray(size_ranks[labels])


def find_nearest_neighbours(tree: Tree) -> NDArray[np.intp]:
    """Return each node's nearest neighbour: a minimum spanning tree holds its lightest edge."""
    lower, higher, _ = get_sorted_edges(tree)
    endpoints = np.column_stack([lower, higher])
    _, first_occurrences = np.unique(endpoints, return_index=True)
    return endpoints[:, ::-1].ravel()[first_occurrences]


def count_preserved_neighbours(
    positions: NDArray[np.float64], neighbours: NDArray[np.intp], k: int
) -> int:
    """Count the nodes whose true nearest neighbour is among their `k` nearest in a 2D layout."""
    nearby = KDTree(positions).query(positions, k=k + 1)[1]
    return int(np.count_nonzero((nearby == neighbours[:, None]).any(axis=1)))
