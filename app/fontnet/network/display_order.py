"""The order in which a crowded map shows its nodes: those that represent the most others first."""

import numpy as np
from numpy.typing import NDArray

from fontnet.network.clusters import compute_clustering, find_typical_nodes
from fontnet.network.tree import Tree

_THRESHOLD_COUNT = 40


def compute_display_order(tree: Tree) -> NDArray[np.intp]:
    """Return the nodes by the size of the largest cluster that each is typical of, descending.

    Ties go by betweenness. Clusters are sampled at thresholds that add equal numbers of edges.
    """
    represented_sizes = np.zeros(len(tree.order), np.intp)
    weights = np.sort(tree.weight)
    for threshold in weights[:: -max(1, len(weights) // _THRESHOLD_COUNT)]:
        clustering = compute_clustering(tree, threshold)
        nodes = find_typical_nodes(clustering.cluster, clustering.closeness)
        sizes = np.bincount(clustering.cluster)
        represented_sizes[nodes] = np.maximum(represented_sizes[nodes], sizes)
    return np.lexsort((-compute_clustering(tree, np.inf).betweenness, -represented_sizes))
