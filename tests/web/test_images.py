"""Identifying the lines of an image over HTTP."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import fontnet
from fontnet.api import images
from fontnet.core.errors import FontnetError
from tests.support.fonts import encode_image
from tests.support.images import colorize, render_line
from tests.support.servers import create_client

LINES = (("Nunito Bold", "Garden party", 80), ("Alegreya Bold", "Hidden path", 50))


@pytest.fixture(scope="module")
def client(bundled):
    with create_client(bundled) as client:
        yield client


@pytest.fixture(scope="module")
def poster(bundled, face_id_by_name):
    rows = [render_line(bundled, face_id_by_name(name), text, size) for name, text, size in LINES]
    width = max(row.shape[1] for row in rows)
    return colorize(np.vstack([np.pad(row, ((0, 0), (0, width - row.shape[1]))) for row in rows]))


@pytest.fixture(scope="module")
def files(poster):
    return {"image": encode_image(poster)}


@pytest.fixture(scope="module")
def lines(client, files):
    return client.post("identify", files=files).json()["lines"]


def summarize_line(line):
    return line["matches"][0]["name"], line["text"]


def test_the_stream_has_the_lines_of_identify(client, files, lines):
    assert [*map(summarize_line, lines)] == [(name, text) for name, text, _ in LINES]
    assert {"text", "polygon", "likely_the_font", "matches"} <= lines[0].keys()
    rows = client.post("identify/lines", files=files).text.splitlines()
    assert [*map(json.loads, rows)] == lines


def test_an_error_sets_the_status_of_a_stream_or_is_its_last_row(client, monkeypatch):
    assert client.post("identify/lines", files={"image": b"no"}).status_code == 422

    def fail_after_one_line(*arguments, **options):
        yield {"text": "one"}
        raise FontnetError("no second line")

    monkeypatch.setattr(images, "identify_lines", fail_after_one_line)
    rows = client.post("identify/lines", files={"image": b"x"}).text.splitlines()
    assert [*map(json.loads, rows)] == [{"text": "one"}, {"detail": "no second line"}]


def test_a_crop_selects_a_line_and_keeps_the_image_coordinates(client, files, lines, poster):
    top = round(np.min(lines[1]["polygon"], axis=0)[1]) - 10
    crop = f"0,{top},{poster.shape[1]},{poster.shape[0] - top}"
    (line,) = client.post("identify", params={"crop": crop}, files=files).json()["lines"]
    assert summarize_line(line) == summarize_line(lines[1])
    assert np.allclose(np.mean(line["polygon"], 0), np.mean(lines[1]["polygon"], 0), atol=6)


@pytest.mark.parametrize("crop", ["1,2,3", "0,0,0,5", "a,b,c,d", "0,0,inf,1", "9000,9000,5,5"])
def test_an_invalid_crop_gets_its_cause(client, files, crop):
    response = client.post("identify", params={"crop": crop}, files=files)
    assert response.status_code == 422
    assert "crop" in response.json()["detail"]


def test_a_region_is_matched_with_corrected_text(client, files, lines):
    polygon = ",".join(map(str, np.ravel(lines[1]["polygon"])))
    params = {"polygon": polygon, "text": "Hidden bath"}
    line = client.post("identify/region", params=params, files=files).json()
    assert summarize_line(line) == ("Alegreya Bold", "Hidden bath")


def test_a_pdf_has_a_preview_in_the_coordinates_of_its_lines(client, poster):
    files = {"image": encode_image(poster, "PDF")}
    preview = client.post("preview", files=files).json()
    image = Image.open(io.BytesIO(base64.b64decode(preview["jpeg"]))).convert("L")
    result = client.post("identify", files=files).json()
    assert summarize_line(result) == LINES[0][:2]
    points = np.concatenate([line["polygon"] for line in result["lines"]])
    ink_box = image.point(lambda value: value < 128).getbbox()
    fractions = np.array([points.min(0), points.max(0)]) / (preview["width"], preview["height"])
    assert np.allclose(fractions, np.reshape(ink_box, (2, 2)) / image.size, atol=0.1)


def test_python_takes_arrays_and_pil_images(bundled, poster, lines, tmp_path):
    for image in (poster, Image.fromarray(poster)):
        assert fontnet.identify(image, bundled).matches[0].id == lines[0]["matches"][0]["id"]
    letter = colorize(render_line(bundled, lines[0]["matches"][0]["id"], "R"))
    assert fontnet.evaluate([(letter, "R"), (Image.fromarray(letter), "R")]).accuracy == 1
    assert fontnet.learn([(letter, "mine")], tmp_path / "e.json").samples == 1
    assert fontnet.classify(letter, examples=tmp_path / "e.json").candidates[0].char == "mine"
