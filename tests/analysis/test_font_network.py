import numpy as np
import pytest

import fontnet
from fontnet.analysis.metrics import ChamferMetric
from fontnet.core.paths import get_cache_directory
from fontnet.glyphs.codec import decode_shapes
from tests.support import reference
from tests.support.fonts import HOSTILE_NAME


def get_ids_by_name(collection):
    return {face.name: face.id for face in collection.faces.values()}


def test_the_tree_of_a_text_is_the_exact_one(small):
    network = small.network("HAL AH")
    stacks = [
        decode_shapes([small.read_glyph(i, char).shape for i in network.ids]) for char in "AHL"
    ]
    exact = np.mean([*map(reference.compute_chamfer_matrix, stacks)], axis=0)
    edges = network.to_dict()["edges"]
    pairs = [
        (network.get_node_index(edge["source"]), network.get_node_index(edge["target"]))
        for edge in edges
    ]
    assert sorted(pairs) == sorted(reference.find_kruskal_edges(exact))
    assert [edge["distance"] for edge in edges] == pytest.approx(
        [exact[p] for p in pairs], rel=2e-4
    )
    assert (len(network), network.missing_count) == (13, 1)


def test_an_alias_works_wherever_its_node_does(small):
    network, ids = small.network("A"), get_ids_by_name(small)
    node, alias, other = ids["Block W0"], ids["Block Copy Regular"], ids["Block W5"]
    assert [face.id for face in network.aliases[network.get_node_index(node)]] == [alias]
    assert network.path(alias, other) == network.path(node, other)
    assert network.path(alias, node) == ([node], 0, [])
    assert network.nearest(alias) == network.nearest(node)
    assert network.matrix([node, alias]).tolist() == [[0, 0], [0, 0]]


def test_nearest_can_leave_out_the_family(small):
    network, ids = small.network("A"), get_ids_by_name(small)
    assert {neighbour.id for neighbour in network.nearest(ids["Block W5"], 2)} == {
        ids["Block W4"],
        ids["Block W6"],
    }
    others = network.nearest(ids["Block W5"], other_families=True)
    assert [small.face(neighbour.id).family for neighbour in others] == [HOSTILE_NAME]


def test_errors_name_the_item(small):
    with pytest.raises(fontnet.NotFoundError, match=r"Only H Regular .* has no glyph for 'A'"):
        small.network("A").get_node_index(get_ids_by_name(small)["Only H Regular"])
    with pytest.raises(
        fontnet.NotFoundError, match="no face in the collection has a glyph for 'ß'"
    ):
        small.network("Aß")
    with pytest.raises(fontnet.FontnetError, match="no visible character"):
        small.network(" \t")
    for threshold in (-1, float("nan")):
        with pytest.raises(fontnet.FontnetError, match="zero or more"):
            small.network("A").clusters(threshold)


def test_a_network_is_cached_and_a_damaged_cache_is_rebuilt(small, monkeypatch):
    expected = small.network("L").to_dict()
    cache_path = get_cache_directory() / "arrays" / f"{small.network('L').cache_key}.npz"
    cache_path.write_bytes(cache_path.read_bytes()[:-300])
    assert fontnet.Collection(small.path).network("L").to_dict() == expected
    monkeypatch.delattr(ChamferMetric, "compute_tree")
    assert fontnet.Collection(small.path).network("L").to_dict() == expected


def test_nearest_names_the_allowed_alias_of_a_node(small):
    network, ids = small.network("A"), get_ids_by_name(small)
    allowed_ids = [ids["Block Copy Regular"], ids["Block W11"]]
    neighbours = network.nearest(ids["Block W1"], allowed_ids=allowed_ids)
    assert [neighbour.id for neighbour in neighbours] == allowed_ids


def test_the_study_agrees_with_the_clusters(small):
    network = small.network("A")
    study = fontnet.Study(network)
    curve = study.curve()
    typicals = study.list_typicals_across(curve.td)
    for td, count, largest in zip(curve.td, curve.clusters, curve.largest, strict=True):
        clusters, first = network.clusters(td, "eccentricity"), study.typicals(td)[0]
        assert (len(clusters), clusters[0].size) == (count, largest)
        assert (first.size, first.eccentricity) == (largest, clusters[0].typical)
        assert first in typicals or largest == 1
    assert (curve.clusters[0], curve.clusters[-1]) == (13, 1)
    assert sum(degree * count for degree, count in enumerate(study.degrees().histogram)) == 2 * 12
    comparison = study.comparison(curve.td[-1], k=3)
    assert (comparison.network.sizes, comparison.network.neighbours_together) == ([13], 13)
    assert (len(comparison.k_means.sizes), sum(comparison.k_means.sizes)) == (3, 13)
