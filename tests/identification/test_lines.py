"""Images with several lines or several fonts."""

import threading

import cv2
import numpy as np
import pytest
from PIL import Image

import fontnet
from fontnet.core.cancellation import CancelledError, cancellation_scope
from fontnet.identification import image_search
from fontnet.identification.pipeline import identify_image, identify_lines, identify_region
from fontnet.identification.results import NoTextError
from fontnet.identification.thumbnail_index import ThumbnailIndex
from tests.support.fonts import encode_image
from tests.support.images import colorize, encode_coverage, render_line

PAGE_LINES = [
    ("Alegreya Bold", "Summer Garden", 90, 20),
    ("Nunito Bold", "Open every morning", 40, 220),
    ("Nunito Bold", "Fresh bread and jam", 40, 320),
    ("Cinzel Bold", "MARKET SQUARE", 30, 420),
    ("Nunito Bold", "Free parking", 24, 500),
]


@pytest.fixture(scope="module")
def index(bundled):
    return bundled.get_index(ThumbnailIndex)


@pytest.fixture(scope="module")
def page(bundled, face_id_by_name):
    """RGB pixels with PAGE_LINES."""
    coverage = np.zeros((600, 800), np.float32)
    for name, text, size, top in PAGE_LINES:
        line = render_line(bundled, face_id_by_name(name), text, size)
        coverage[top : top + line.shape[0], 20 : 20 + line.shape[1]] = line
    return colorize(coverage, (30, 30, 90), (250, 240, 220))


@pytest.fixture(scope="module")
def result(index, page):
    return identify_image(index, page)


def find_line(result, text):
    return next(line for line in result.lines if line.text == text)


def test_every_line_gets_its_face_and_the_largest_is_primary(result):
    actual = {(line.matches[0].name, line.text) for line in result.lines}
    assert actual == {(name, text) for name, text, _, _ in PAGE_LINES}
    assert (result.text, result.matches) == ("Summer Garden", result.lines[0].matches)
    assert result.likely_the_font


def test_lines_in_one_face_share_a_group(result):
    groups = [find_line(result, text).group for _, text, _, _ in PAGE_LINES]
    assert groups[0] == 0
    assert groups[1] == groups[2] == groups[4]
    assert len(set(groups)) == 3


def test_a_polygon_encloses_its_line_in_the_oriented_image(index, page, result):
    exif = Image.Exif()
    exif[0x0112] = 6
    rotated = encode_image(Image.fromarray(page).rotate(90, expand=True), "JPEG", exif=exif)
    y, x = np.nonzero(page[200:310, :, 0] < 140)
    expected = np.array(
        [[x.min(), y.min()], [x.max(), y.min()], [x.max(), y.max()], [x.min(), y.max()]]
    )
    for actual in (result, identify_image(index, rotated, crop=(10, 210, 700, 100))):
        polygon = find_line(actual, "Open every morning").polygon
        assert np.abs(polygon - expected - (0, 200)).max() < 5


def test_a_crop_leaves_out_the_other_lines(index, page):
    cropped = identify_image(index, page, crop=(0, 410, 800, 80))
    assert [(line.text, line.matches[0].name) for line in cropped.lines] == [
        ("MARKET SQUARE", "Cinzel Bold")
    ]


def test_given_text_chooses_the_primary_line_and_keeps_the_rest(index, page):
    chosen = identify_image(index, page, "Market Square")
    assert (chosen.text, chosen.matches[0].name) == ("Market Square", "Cinzel Bold")
    assert len(chosen.lines) == len(PAGE_LINES)


def test_the_correct_text_changes_nothing(index, page, result):
    assert identify_image(index, page, result.text) == result


def test_a_region_is_identified_with_corrected_text(index, page, result):
    polygon = find_line(result, "Free parking").polygon
    line = identify_region(index, page, polygon, "Free parking")
    assert (line.text, line.matches[0].name) == ("Free parking", "Nunito Bold")
    with pytest.raises(NoTextError):
        identify_region(index, page, [[600, 500], [780, 500], [780, 560], [600, 560]])
    with pytest.raises(fontnet.FontnetError, match="800 × 600"):
        identify_region(index, page, [[900, 0], [990, 0], [990, 50], [900, 50]])


def test_the_primary_line_is_yielded_before_the_last_is_read(index, page, result, monkeypatch):
    regions, read_region = [], image_search.read_region
    monkeypatch.setattr(
        image_search, "read_region", lambda *args: regions.append(args[2]) or read_region(*args)
    )
    lines = identify_lines(index, page)
    assert next(lines) == result.lines[0]
    assert len(regions) < len(PAGE_LINES)
    assert [*lines] == result.lines[1:]


def test_cancellation_stops_the_remaining_lines(index, page):
    with cancellation_scope(event := threading.Event()):
        next(lines := identify_lines(index, page))
        event.set()
        with pytest.raises(CancelledError):
            list(lines)


def test_a_well_matched_line_is_preferred_to_a_larger_unmatched_one(index, page):
    image = page.copy()
    image[:200] = page[0, 0]
    cv2.putText(image, "Festival", (30, 150), cv2.FONT_HERSHEY_SCRIPT_COMPLEX, 3.5, (0, 0, 0), 9)
    image[:200] = cv2.erode(image[:200], np.eye(9, dtype=np.uint8))
    actual = identify_image(index, image)
    assert actual.matches[0].name == "Nunito Bold"
    assert not find_line(actual, "Festival").likely_the_font


@pytest.mark.parametrize(
    "names",
    [
        ("Nunito Bold", "Alegreya Italic"),
        ("Alegreya Regular", "Alegreya Black", "Alegreya Regular"),
    ],
)
def test_a_line_is_split_where_its_face_changes(index, bundled, face_id_by_name, names):
    words = ["Bright", "daylight", "Bright"][: len(names)]
    parts = [
        render_line(bundled, face_id_by_name(name), word, 60)[:, 22:-22]
        for name, word in zip(names, words, strict=True)
    ]
    coverage = np.hstack([np.pad(part, ((0, 140 - len(part)), (0, 0))) for part in parts])
    lines = identify_image(index, encode_coverage(np.pad(coverage, 20))).lines
    lines.sort(key=lambda line: line.polygon[0][0])
    assert [(line.text, line.matches[0].name) for line in lines] == [
        *zip(words, names, strict=True)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_scene_without_text_is_an_error(index, seed):
    rng = np.random.default_rng(seed)
    octaves = [rng.random((size, size, 3)) / size**0.5 for size in (3, 12, 60)]
    scene = sum(cv2.resize(octave, (640, 480), interpolation=cv2.INTER_CUBIC) for octave in octaves)
    with pytest.raises(NoTextError, match="no text"):
        identify_image(index, cv2.normalize(scene, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))


def test_a_result_has_a_short_repr_a_table_and_records(result):
    assert repr(result) == "<Identification 'Summer Garden': likely Alegreya Bold; 5 lines>"
    assert result._repr_html_().count("<img") == len(PAGE_LINES)
    records = result.to_records()
    assert len(records) == 10 * len(PAGE_LINES)
    expected = {"line": 0, "rank": 1, "text": "Summer Garden", "name": "Alegreya Bold"}
    assert records[0].items() >= expected.items()
    assert all(isinstance(value, str | int | float) for value in records[-1].values())
