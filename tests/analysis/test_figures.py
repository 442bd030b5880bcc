import io
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from scipy.spatial import KDTree

import fontnet
from fontnet.analysis.svg_map import measure_clearances
from fontnet.cli import main
from fontnet.core.options import FigureName
from fontnet.web.app import create_app


@pytest.mark.parametrize("name", get_args(FigureName))
def test_each_figure_is_an_svg_and_a_png_with_ink(small, name):
    figure = fontnet.draw_figure(name, small, td=0.5, k=2)
    assert ElementTree.fromstring(figure.svg()).tag.endswith("svg")
    pixels = np.asarray(Image.open(io.BytesIO(figure.png(400))).convert("L"))
    assert pixels.shape[1] == 400
    assert 0.002 < (pixels < 200).mean() < 0.6


def test_the_command_and_http_give_the_python_figure(small, tmp_path):
    expected = fontnet.draw_figure("degrees", small).png()
    with pytest.raises(SystemExit, match="0"):
        main(["figure", "degrees", "-c", str(small.path), "-o", str(tmp_path / "out.png")])
    with TestClient(create_app(small), "http://127.0.0.1") as client:
        response = client.get("/api/figure?name=degrees&format=png")
    assert response.content == (tmp_path / "out.png").read_bytes() == expected


def test_a_path_shows_each_name_as_text(small):
    network = small.network("A")
    hostile_id = next(face.id for face in network.faces if face.family != "Block")
    html = network.path(hostile_id, network.hubs()[0])._repr_html_()
    root = ElementTree.fromstring(html.replace("<br>", ""))
    assert {element.tag for element in root.iter()} == {"div", "svg", "path"}


def test_clearances_match_a_k_d_tree():
    positions = np.random.default_rng(0).random((500, 2)) * 100
    expected = KDTree(positions).query(positions, k=2, p=np.inf)[0][:, 1]
    np.testing.assert_allclose(measure_clearances(positions), expected)
