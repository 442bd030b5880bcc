"""Slow reference implementations of the fast code."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import distance_transform_edt


def compute_chamfer_matrix(glyphs):
    maps = [distance_transform_edt(~glyph) for glyph in glyphs]
    directed = np.array([[field[glyph].mean() for field in maps] for glyph in glyphs])
    return np.maximum(directed, directed.T)


def find_kruskal_edges(distances):
    """Kruskal's algorithm over (weight, lower, higher)."""
    components = nx.utils.UnionFind()
    edges = []
    pairs = itertools.combinations(range(len(distances)), 2)
    for _, lower, higher in sorted((distances[pair], *pair) for pair in pairs):
        if components[lower] != components[higher]:
            components.union(lower, higher)
            edges.append((lower, higher))
    return edges


def convert_to_networkx(tree, threshold=np.inf):
    graph = nx.empty_graph(len(tree.order))
    graph.add_weighted_edges_from(
        (node, int(parent), weight)
        for node, (parent, weight) in enumerate(zip(tree.parent, tree.weight, strict=True))
        if parent >= 0 and weight <= threshold
    )
    return graph


@st.composite
def distance_matrices(draw, max_size=12):
    """A strategy for matrices with so few distinct values that ties and zeros are common."""
    count = draw(st.integers(0, max_size))
    upper = np.triu(
        draw(arrays(np.int8, (count, count), elements=st.integers(0, 6), fill=st.nothing())), 1
    )
    return ((upper + upper.T) / 10).astype(np.float32)
