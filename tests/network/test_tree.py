import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fontnet.network import baselines
from fontnet.network.clusters import compute_clustering, find_typical_nodes, list_members
from fontnet.network.dendrogram import HUE_COUNT, compute_dendrogram
from fontnet.network.display_order import compute_display_order
from fontnet.network.mst.prim import compute_prim_tree
from fontnet.network.tree import Tree, find_hubs, find_path, get_sorted_edges
from tests.support import reference

thresholds = st.sampled_from([0, 0.1, 0.15, 0.2, 0.3, 1])


@st.composite
def trees(draw):
    count = draw(st.integers(0, 16))
    order = np.array(draw(st.permutations(range(count))), np.intp)
    parent, weight = np.full(count, -1), np.zeros(count)
    for step in range(1, count):
        parent[order[step]] = order[draw(st.integers(0, step - 1))]
        weight[order[step]] = draw(st.sampled_from([0.1, 0.2, 0.3, 0.7]))
    return Tree(parent, weight, order)


@settings(max_examples=200)
@given(reference.distance_matrices())
def test_prim_breaks_ties_as_kruskal_does(distances):
    lower, higher, weight = get_sorted_edges(compute_prim_tree(distances))
    assert [*zip(lower, higher, strict=True)] == reference.find_kruskal_edges(distances)
    assert np.array_equal(np.float32(weight), distances[lower, higher])


def test_an_edge_as_long_as_the_threshold_joins():
    tree = compute_prim_tree(np.float32([[0, 0.3], [0.3, 0]]))
    assert compute_clustering(tree, 0.3).cluster.tolist() == [0, 0]
    assert compute_clustering(tree, 0.2999999).cluster.tolist() == [0, 1]


@settings(max_examples=150)
@given(trees(), thresholds)
def test_clusters_and_centralities_match_networkx(tree, threshold):
    graph, clustering = (
        reference.convert_to_networkx(tree, threshold),
        compute_clustering(tree, threshold),
    )
    parts = sorted(map(sorted, nx.connected_components(graph)), key=lambda part: (-len(part), part))
    assert [part.tolist() for part in list_members(clustering.cluster)] == parts
    for index, part in enumerate(parts):
        if len(part) == 1:
            assert np.isnan([clustering.closeness[part], clustering.eccentricity[part]]).all()
            assert clustering.betweenness[part] == 0
            assert find_typical_nodes(clustering.cluster, clustering.closeness)[index] == part[0]
            continue
        cluster = graph.subgraph(part)
        expected = {
            "closeness": nx.closeness_centrality(cluster, distance="weight"),
            "eccentricity": {
                n: 1 / e for n, e in nx.eccentricity(cluster, weight="weight").items()
            },
            "betweenness": nx.betweenness_centrality(cluster, normalized=False),
        }
        for name, values in expected.items():
            assert getattr(clustering, name)[part] == pytest.approx([values[node] for node in part])
            best = min(node for node in part if values[node] == pytest.approx(max(values.values())))
            assert find_typical_nodes(clustering.cluster, getattr(clustering, name))[index] == best


@given(trees())
def test_paths_and_hubs_match_networkx(tree):
    graph = reference.convert_to_networkx(tree)
    for source, target in itertools.product(graph, repeat=2):
        nodes, steps = find_path(tree, source, target)
        assert nodes == nx.shortest_path(graph, source, target)
        assert steps == [graph.edges[pair]["weight"] for pair in itertools.pairwise(nodes)]
    highest = max(dict(graph.degree).values(), default=0)
    assert find_hubs(tree).tolist() == [node for node, degree in graph.degree if degree == highest]


@given(trees(), thresholds)
def test_every_cluster_is_one_run_of_the_sequence(tree, threshold):
    dendrogram = compute_dendrogram(tree, np.random.default_rng(0).random((len(tree.order), 2)))
    runs = np.split(dendrogram.sequence, np.flatnonzero(dendrogram.gaps > threshold) + 1)
    clusters = list_members(compute_clustering(tree, threshold).cluster)
    assert {frozenset(run) for run in runs if len(run)} == set(map(frozenset, clusters))
    if edge_count := np.count_nonzero(dendrogram.gaps <= threshold):
        assert dendrogram.largest[edge_count - 1] == len(clusters[0])
    assert set(dendrogram.hue) <= set(range(HUE_COUNT))


def test_the_larger_of_two_merging_clusters_keeps_its_root_and_they_differ_in_hue():
    random = np.random.default_rng(1)
    points = random.random((300, 2))
    tree = compute_prim_tree(np.float32(np.linalg.norm(points[:, None] - points, axis=2)))
    dendrogram = compute_dendrogram(tree, points)
    for index, gap in enumerate(dendrogram.gaps):
        boundaries = np.concatenate([[0], np.flatnonzero(dendrogram.gaps >= gap) + 1, [300]])
        start, middle, end = boundaries[
            np.searchsorted(boundaries, index + 1) + np.array([-1, 0, 1])
        ]
        assert middle - start >= end - middle
        if end - middle > 1:
            assert (
                dendrogram.hue[dendrogram.sequence[start]]
                != dendrogram.hue[dendrogram.sequence[middle]]
            )


@given(trees())
def test_the_first_displayed_node_is_typical_of_the_whole(tree):
    ranked, clustering = compute_display_order(tree), compute_clustering(tree, np.inf)
    assert sorted(ranked) == list(range(len(tree.order)))
    assert (
        ranked[:1].tolist() == find_typical_nodes(clustering.cluster, clustering.closeness).tolist()
    )


@given(reference.distance_matrices().filter(lambda matrix: len(matrix) > 1))
def test_the_tree_holds_each_node_s_true_nearest_neighbour(distances):
    others = distances + np.diag(np.full(len(distances), np.inf))
    assert np.array_equal(
        baselines.find_nearest_neighbours(compute_prim_tree(distances)), others.argmin(axis=1)
    )
