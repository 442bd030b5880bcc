import csv
import json
from xml.etree import ElementTree

import cv2
import networkx as nx
import numpy as np
import pytest

import fontnet
from fontnet.analysis.svg_map import trace_polygons
from fontnet.glyphs.codec import encode_shape
from tests.support.fonts import HOSTILE_NAME, make_font, make_letters, make_random_bitmaps

IN_XML = HOSTILE_NAME.replace("\x1b", "\ufffd")


@pytest.fixture
def export_small(small, tmp_path):
    def export_file(suffix, td=0.5):
        fontnet.export(tmp_path / f"out.{suffix}", small, td=td)
        return tmp_path / f"out.{suffix}"

    return export_file


def make_edge_set(triples):
    return {(frozenset(map(int, ends)), float(distance)) for *ends, distance in triples}


@pytest.fixture
def expected(small):
    return make_edge_set(small.network("A").to_networkx().edges(data="weight"))


def test_json(export_small, expected):
    data = json.loads(export_small("JSON").read_bytes())
    assert make_edge_set(edge.values() for edge in data["edges"]) == expected
    (singleton,) = (node for node in data["nodes"] if node["family"] == HOSTILE_NAME)
    assert (singleton["closeness"], singleton["eccentricity"], singleton["betweenness"]) == (
        None,
        None,
        0,
    )
    assert "cluster" not in json.loads(export_small("json", td=None).read_bytes())["nodes"][0]


def test_csv_holds_the_tree_and_no_formula(export_small, expected):
    with export_small("csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [*csv.DictReader(stream)]
    assert (
        make_edge_set((r["id"], r["parent"], r["distance"]) for r in rows if r["parent"])
        == expected
    )
    assert {row["family"] for row in rows} == {"Block", f"'{HOSTILE_NAME}"}


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_files_open_in_networkx(export_small, expected, suffix, read):
    graph = read(export_small(suffix))
    assert make_edge_set(graph.edges(data="distance")) == expected
    assert {family for _, family in graph.nodes(data="family")} == {"Block", IN_XML}


def test_svg_draws_every_node_under_its_name(export_small):
    titles = [
        title.text
        for title in ElementTree.parse(export_small("svg")).findall(".//{*}path/{*}title")
    ]
    assert len(titles) == 13
    assert f"{IN_XML} Regular" in titles


def test_npy_is_in_the_order_of_the_nodes(export_small, small):
    ids = [node["id"] for node in json.loads(export_small("json").read_bytes())["nodes"]]
    assert np.array_equal(np.load(export_small("npy")), small.network("A").matrix(ids))


@pytest.mark.parametrize("suffix", ["json", "csv", "graphml", "gexf", "svg", "npy"])
def test_networks_of_no_nodes_one_and_two(tmp_path, suffix):
    shapes = make_letters()
    (tmp_path / "1.ttf").write_bytes(make_font({"A": shapes["A"], "H": shapes["H"]}))
    (tmp_path / "2.ttf").write_bytes(make_font({"L": shapes["L"], "H": make_letters(50)["H"]}))
    fontnet.build(tmp_path, tmp_path / "c.fontnet", keep_all=True)
    for count, text in enumerate(["AL", "A", "H"]):
        fontnet.export(tmp_path / f"out.{suffix}", tmp_path / "c.fontnet", text, td=99)
        assert (tmp_path / f"out.{suffix}").stat().st_size
        tables = fontnet.tables(tmp_path / "c.fontnet", text, [99])
        assert (tables.nodes, tables.levels[0].clusters) == (count, min(count, 1))


def test_a_failed_export_leaves_the_old_file(small, tmp_path):
    (tmp_path / "out.json").write_text("mine")
    with pytest.raises(fontnet.FontnetError):
        fontnet.export(tmp_path / "out.json", small, td=-1)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.json", "mine")]


def test_traced_polygons_fill_their_glyphs():
    bitmaps = make_random_bitmaps(8, 0)
    for bitmap, polygons in zip(
        bitmaps, trace_polygons([*map(encode_shape, bitmaps)]), strict=True
    ):
        filled = cv2.fillPoly(np.zeros(bitmap.shape, np.uint8), polygons, 1)
        assert np.count_nonzero(filled != bitmap) < 0.05 * np.count_nonzero(bitmap)
