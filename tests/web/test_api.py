"""The read-only calls, their errors, and the pages."""

import io
import json
import mimetypes
import re

import numpy as np
import pytest
from PIL import Image

import fontnet
from fontnet.glyphs.codec import decode_shape
from fontnet.web.routes import networks
from tests.support.fonts import encode_image, make_font, make_letters
from tests.support.servers import create_client


@pytest.mark.parametrize("options", [{}, {"td": 0.4}, {"text": "HL", "td": 0}])
def test_the_network_equals_the_exported_file(client, small, tmp_path, options):
    fontnet.export(tmp_path / "out.json", small, **options)
    expected = json.loads((tmp_path / "out.json").read_bytes())
    assert client.get("network", params=options).json() == expected


def test_clusters_paths_and_matrices_equal_the_python_results(client, small, endpoints):
    network = small.network("A")
    clusters = client.get("clusters?td=0.6&centrality=betweenness").json()["clusters"]
    assert clusters == [cluster._asdict() for cluster in network.clusters(0.6, "betweenness")]
    assert client.get("path", params=endpoints).json() == network.path(**endpoints)._asdict()
    ids = network.ids[::-2]
    matrix = client.get("matrix", params={"ids": ",".join(map(str, ids))}).json()
    assert matrix["ids"] == ids
    assert np.array_equal(np.float32(matrix["distances"]), network.matrix(ids))


def test_nearest_faces_are_the_nearest_that_pass_the_filter(client, small):
    query_id = fontnet.find_faces(small, "block w1")[0].id
    bold_ids = {face["id"] for face in client.get("faces?weight=bold").json()["faces"]}
    unfiltered = client.get("nearest", params={"id": query_id, "top": 100}).json()["nearest"]
    expected = [face for face in unfiltered if face["id"] in bold_ids][:2]
    filtered = client.get("nearest", params={"id": query_id, "top": 2, "weight": "bold"})
    assert filtered.json()["nearest"] == expected != unfiltered[:2]
    assert len(expected) == 2


def test_identify_returns_the_face_and_explains_only_on_request(client, small):
    network = small.network("L")
    files = {"image": ("<mine>.png", encode_image(decode_shape(network.shapes[0][2])))}
    result = client.post("identify?top=3", files=files).json()
    best = result["matches"][0]
    assert (result["image"], result["text"], len(result["matches"])) == ("<mine>.png", "L", 3)
    assert (best["id"], best["distance"]) == (network.ids[2], 0)
    assert best["file"] == small.file_names[best["id"]]
    assert not {"ink", "overlay"} & {*result, *best}
    explained = client.post("identify?explain=true", files=files).json()
    assert explained["ink"].startswith("iVBOR")
    assert len(explained["matches"][0]["overlay"]) == 1


def test_interpolated_shapes_and_fonts_download(client, endpoints):
    png = client.get("between.png", params=endpoints).content
    assert Image.open(io.BytesIO(png)).size == (880, 880)
    svg_path = client.get("between", params=endpoints).json()["path"]
    assert svg_path in client.get("between.svg", params=endpoints).text
    font = client.get("between.ttf", params=endpoints | {"name": 'É"; x'})
    expected = "attachment; filename*=UTF-8''%C3%89%22%3B%20x.ttf"
    assert font.headers["content-disposition"] == expected


@pytest.mark.parametrize(
    ("url", "status_code", "message"),
    [
        ("network?text=ß", 404, "'ß'"),
        ("network?text=%20", 422, "no visible character"),
        (f"network?text={'A' * 201}", 422, "text"),
        ("clusters?td=-1", 422, "td"),
        ("clusters?td=nan", 422, "td"),
        ("clusters?centrality=fame", 422, "centrality"),
        ("path?source=1&target=2", 404, "the id 1"),
        (f"path?source={10**30}&target=2", 404, "the id"),
        ("path?source=1", 422, "target"),
        ("matrix?ids=1,x", 422, "ids"),
        (f"matrix?ids={','.join(['1'] * 501)}", 413, "at most 500"),
        ("comparison?k=0", 422, "k"),
        ("export?format=exe", 422, "format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_invalid_request_gets_its_cause(client, url, status_code, message):
    response = client.get(url)
    assert response.status_code == status_code
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    ("query", "data", "message"),
    [
        ("", b"words", "not a PNG"),
        ("", encode_image(np.zeros((9, 9), bool)), "blank"),
        ("top=0", b"", "top"),
    ],
    ids=["text", "blank", "top"],
)
def test_an_invalid_upload_gets_its_cause(client, query, data, message):
    response = client.post(f"identify?{query}", files={"image": data})
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_an_oversized_matrix_is_rejected(client, monkeypatch):
    monkeypatch.setattr(networks, "MAX_SERVED_MATRIX_NODES", 5)
    assert client.get("export?format=npy").status_code == 413


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_pages_load_resources_only_from_this_server(client, page):
    response = client.get(client.base_url.join(page))
    assert "default-src 'self'" in response.headers["content-security-policy"]
    links = set(re.findall(r'(?:src|href)="(?!data:)([^"#]+)"', response.text))
    assert not [link for link in links if "//" in link]
    assert {client.get(response.url.join(link)).status_code for link in links} == {200}


def test_the_reference_page_lists_every_call_choice_and_result_field(client):
    page = client.get("../docs").text
    assert all(path in page for path in client.get("../openapi.json").json()["paths"])
    assert "json | csv | graphml | gexf | svg | npy" in page
    assert "light | regular | bold | black" in page
    assert "likely_the_font" in page


def test_media_types_ignore_the_windows_registry(client, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):  # `mimetypes` loads the registry's entries into this table.
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    for path, expected in (("main.js", "text/javascript"), ("styles/theme.css", "text/css")):
        assert client.get(f"../static/{path}").headers["content-type"].startswith(expected)


def test_the_style_metric_applies_to_every_network_call(client, small, tmp_path, endpoints):
    network, params = small.network("A", "style"), {"metric": "style"}
    fontnet.export(tmp_path / "out.json", small, metric="style")
    exported = json.loads((tmp_path / "out.json").read_bytes())
    assert client.get("network", params=params).json() == exported != client.get("network").json()
    assert client.get("export", params=params).json() == exported
    assert client.get("map", params=params).json()["weight"] == network.tree.weight.tolist()
    path = client.get("path", params=params | endpoints).json()
    assert path == network.path(**endpoints)._asdict()
    nearest = client.get("nearest", params=params | {"id": network.ids[0]}).json()["nearest"]
    assert [(face["id"], face["distance"]) for face in nearest] == network.nearest(network.ids[0])


def test_specimens_set_characters_that_were_not_built(tmp_path):
    (tmp_path / "a.ttf").write_bytes(make_font(make_letters()))
    fontnet.build(tmp_path / "a.ttf", tmp_path / "c.fontnet", chars="A", keep_all=True)
    collection = fontnet.Collection(tmp_path / "c.fontnet")
    with create_client(collection) as client:
        params = {"ids": next(iter(collection.faces)), "text": "HL HLЖ"}
        (line,) = client.get("specimens", params=params).json()
        (paragraph,) = client.get("specimens", params=params | {"width": 2.5}).json()
        assert client.get("collection").json()["chars"] == "A"
        assert [client.get(f"faces?covers={text}").json()["total"] for text in "HЖ"] == [1, 0]
    assert (line["lacks"], line["not_stored"]) == ("Ж", "")
    assert [len({y for *_, y in specimen["glyphs"]}) for specimen in (line, paragraph)] == [1, 2]


@pytest.mark.parametrize("is_local", [True, False])
def test_duplicates_have_directories_only_on_loopback(tmp_path, is_local):
    font = make_font(make_letters())
    for name in ("one", "two"):
        (tmp_path / "fonts" / name).mkdir(parents=True)
        (tmp_path / "fonts" / name / "a.ttf").write_bytes(font)
    fontnet.build(tmp_path / "fonts", tmp_path / "c.fontnet", keep_all=True)
    with create_client(fontnet.Collection(tmp_path / "c.fontnet"), local=is_local) as client:
        (group,) = client.get("duplicates").json()
    expected = [str(tmp_path / "fonts" / name) if is_local else None for name in ("one", "two")]
    assert (group["kind"], [file["directory"] for file in group["files"]]) == (
        "identical",
        expected,
    )


def test_search_offers_substitutes_and_filters_by_category_and_language(bundled):
    with create_client(bundled) as client:
        substitutes = client.get("faces?q=helvetica").json()["substitutes"]
        assert {face["substitute_for"] for face in substitutes} == {"Helvetica"}
        (face,) = client.get("faces?category=monospace&top=1").json()["faces"]
        assert client.get(f"faces/{face['id']}").json()["category"] == "monospace"
        language = client.get("languages").json()[0]
        matches = client.get("faces", params={"language": language["id"]}).json()
        assert matches["total"] == language["count"]
