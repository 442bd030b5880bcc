import numpy as np
import pytest
from hypothesis import given

import fontnet
from tests.support import reference


@given(reference.distance_matrices())
def test_the_tree_of_a_matrix_is_the_exact_one(distances):
    edges = fontnet.build_network(distances).list_edges()
    assert [(e["source"], e["target"]) for e in edges] == reference.find_kruskal_edges(distances)


def test_a_metric_gives_clusters_paths_and_records():
    network = fontnet.build_network([0, 1, 2, 10, 11], lambda a, b: abs(a - b), names="abcde")
    assert [cluster.members for cluster in network.clusters(1)] == [[0, 1, 2], [3, 4]]
    assert network.nearest(3, top=2) == [(4, 1), (2, 8)]
    path = network.path(1, 3)
    assert repr(path) == "<Path from 'b' to 'd': 2 steps, length 9>"
    assert path.to_records()[-1] == {"id": 3, "name": "d", "step": 8}
    assert [record["cluster"] for record in network.to_records(td=1)] == [0, 0, 0, 1, 1]
    assert fontnet.Study(network).curve().clusters == [5, 2, 1]


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        (np.ones((2, 3)), r"square matrix, got the shape \(2, 3\)"),
        ([[0, 1], [2, 0]], r"symmetric, got 2 at \[1, 0\] and 1 at \[0, 1\]"),
        ([[0, np.nan], [np.nan, 0]], r"finite and non-negative, got nan at \[0, 1\]"),
        (["a", "b"], "must be a matrix of numbers"),
    ],
)
def test_a_bad_matrix_is_rejected_with_the_offending_entry(distances, message):
    with pytest.raises(fontnet.FontnetError, match=message):
        fontnet.build_network(distances)
