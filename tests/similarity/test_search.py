import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

import fontnet
from fontnet.cli import main
from fontnet.similarity import descriptors
from fontnet.similarity.measures import Measure
from fontnet.web.app import create_app
from tests.support import reference
from tests.support.fonts import make_font, make_letters


def list_faces(collection, font, **options):
    return [
        collection.face(match.id)
        for match in fontnet.find_similar(font, collection, 6, **options).matches
    ]


def test_the_bundle_gives_its_descriptors_without_reading_glyphs(bundled, monkeypatch, tmp_path):
    monkeypatch.setenv("FONTNET_CACHE", str(tmp_path))
    monkeypatch.delattr(descriptors, "read_samples")
    assert sorted(descriptors.load_descriptors(bundled)[0]) == sorted(bundled.faces)


@pytest.mark.parametrize(
    ("font", "categories"),
    [("EB Garamond", {"serif"}), ("Source Code Pro", {"monospace"}), ("Roboto", {"sans"})],
)
def test_matches_are_other_families_of_the_same_category(bundled, font, categories):
    matches = fontnet.find_similar(font, bundled, 6).matches
    assert {match.category for match in matches} == categories
    assert len({font, *(match.family for match in matches)}) == 7
    assert [match.distance for match in matches] == sorted(match.distance for match in matches)


def test_a_bold_italic_gets_bold_italics(bundled):
    traits = [face.traits for face in list_faces(bundled, "Lato Bold Italic")]
    assert min(trait.slant for trait in traits) > 4
    assert min(trait.weight for trait in traits) >= 500
    assert np.median([trait.weight for trait in traits]) >= 600


@pytest.mark.parametrize("measure", [Measure.WEIGHT, Measure.WIDTH, Measure.CONTRAST])
def test_a_shift_moves_the_matches_its_way(bundled, measure):
    def compute_mean(shift):
        faces = list_faces(bundled, "Merriweather", **{f"{measure.name.lower()}_shift": shift})
        return np.mean([bundled.style_index.get_descriptor(face.id)[measure] for face in faces])

    assert compute_mean(-0.8) < compute_mean(0) < compute_mean(0.8)


def test_the_filter_applies(bundled):
    faces = list_faces(bundled, "Lato", wanted=fontnet.Wanted(pitch=["monospace"]))
    assert [face.traits.monospace for face in faces] == [True] * 6


def test_a_file_is_a_query_and_clones_are_listed_once(tmp_path):
    for name, stem in {"Thin": 30, "Heavy": 120, "Heavy Clone": 120}.items():
        (tmp_path / f"{name}.ttf").write_bytes(make_font(make_letters(stem), name))
    fontnet.build(tmp_path, path := tmp_path / "c.fontnet", keep_all=True)
    (query := tmp_path / "query.otf").write_bytes(make_font(make_letters(120), "Query"))
    before = path.read_bytes()
    matches = fontnet.find_similar(query, path).matches
    assert [(match.family, match.distance == 0) for match in matches] == [
        ("Heavy", True),
        ("Thin", False),
    ]
    assert matches[1].differences[0].endswith("% lighter")
    assert path.read_bytes() == before


def test_removing_a_font_describes_only_one_bucket_again(tmp_path, monkeypatch):
    for stem in range(31, 61):
        (tmp_path / f"{stem}.ttf").write_bytes(make_font(make_letters(stem), f"Stem {stem}"))
    fontnet.build(tmp_path, path := tmp_path / "c.fontnet", keep_all=True)
    collection, described = fontnet.Collection(path), []
    removed_id, *other_ids = collection.faces
    expected = [collection.style_index.get_descriptor(face_id) for face_id in other_ids]
    describe_samples = descriptors.describe_samples
    monkeypatch.setattr(
        descriptors, "describe_samples", lambda s: described.append(s) or describe_samples(s)
    )
    index = collection.remove([removed_id]).style_index
    assert len(described) <= 1
    np.testing.assert_allclose([*map(index.get_descriptor, other_ids)], expected, atol=0.01)


def test_the_style_tree_is_exact_and_the_matrix_symmetric(bundled):
    metric = bundled.style_index.create_metric([*bundled.faces][::25])
    matrix = metric.compute_matrix(None, lambda *_: None)
    assert np.array_equal(matrix, matrix.T)
    assert not matrix.diagonal().any()
    tree = metric.compute_tree(lambda *_: None, None)
    edges = {tuple(sorted((node, tree.parent[node]))) for node in tree.order[1:]}
    assert edges == set(reference.find_kruskal_edges(matrix))


def test_the_style_network_has_clusters_paths_and_exports(small, tmp_path):
    network = small.network("A", metric="style")
    assert [cluster.size for cluster in network.clusters(99)] == [len(network)] == [13]
    path = network.path(network.ids[0], network.ids[-1])
    assert path.steps[0] == pytest.approx(network.matrix(path.nodes[:2])[0, 1])
    fontnet.export(tmp_path / "style.npy", small, metric="style")
    assert np.array_equal(np.load(tmp_path / "style.npy"), network.matrix())


def test_the_command_and_http_give_the_python_result(bundled, face_id_by_name, capsys):
    face_id = face_id_by_name("Lato Regular")
    expected = [match.id for match in fontnet.find_similar(face_id, bundled, 3).matches]
    with pytest.raises(SystemExit) as exit_info:
        main(["similar", str(face_id), "no such font", "Lato Regular", "--top", "3", "--json"])
    by_id, failure, by_name = map(json.loads, capsys.readouterr().out.splitlines())
    assert (exit_info.value.code, failure["font"]) == (1, "no such font")
    assert [match["id"] for match in by_id["matches"]] == expected
    with TestClient(create_app(bundled), "http://127.0.0.1") as client:
        assert client.get(f"/api/similar?id={face_id}&top=3").json() == by_id == by_name


def test_a_face_without_latin_letters_has_no_predicted_category(tmp_path):
    letters = make_letters()
    (tmp_path / "latin.ttf").write_bytes(make_font(letters, "Latin"))
    digits = dict(zip("012", letters.values(), strict=False))
    (tmp_path / "digits.ttf").write_bytes(make_font(digits, "Digits"))
    fontnet.build([tmp_path], tmp_path / "test.fontnet", keep_all=True)
    collection = fontnet.Collection(tmp_path / "test.fontnet")
    assert len(collection.faces) == 2
    assert [collection.face(face_id).family for face_id in collection.get_categories()] == ["Latin"]
