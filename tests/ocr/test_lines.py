import pickle
import threading

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from fontnet.core.cancellation import CancelledError, cancellation_scope
from fontnet.ocr.band_correction import fit_band_to_ink, split_at_panel_edges
from fontnet.ocr.engine import load_builtin_engine
from fontnet.ocr.given_text import align_text
from fontnet.ocr.lines import find_regions, read_region
from fontnet.ocr.protocols import make_box_region

ENGINE = load_builtin_engine()
TEXT = "Morning bakery"


def draw_lines(lines, size=(480, 480)):
    """Draw (text, font size, x, y) items in black on white."""
    image = Image.new("RGB", size, "white")
    for text, font_size, x, y in lines:
        ImageDraw.Draw(image).text((x, y), text, "black", ImageFont.load_default(font_size), "lm")
    return image


def read_lines(image):
    pixels = np.asarray(image)
    lines = (read_region(ENGINE, pixels, region) for region in find_regions(ENGINE, pixels))
    return [line for line in lines if line]


def find_ink_box(image):
    x, y, width, height = cv2.boundingRect((np.asarray(image)[..., 0] < 128).view(np.uint8))
    return [x, y, x + width, y + height]


def warp_image(image, compute_source):
    y, x = np.indices(image.size[::-1], np.float32)
    source = compute_source(x, y)
    return cv2.remap(np.asarray(image), *source, cv2.INTER_CUBIC, borderValue=(255,) * 3)


PLAIN = draw_lines([(TEXT, 48, 70, 240)])


def test_every_line_is_read_with_the_largest_first():
    lines = [("Fresh bread", 90, 30, 80), ("Open from 7 to 14", 30, 30, 200)]
    lines += [("Baked here every morning", 12, 30, 260), ("and sold by the door", 12, 30, 277)]
    texts = [line.text for line in read_lines(draw_lines(lines, (640, 320)))]
    assert texts[:2] == ["Fresh bread", "Open from 7 to 14"]
    assert sorted(texts[2:]) == ["Baked here every morning", "and sold by the door"]


def test_a_button_label_and_the_text_beside_it_are_both_read():
    image = draw_lines([("Learn more", 30, 255, 240)])
    draw = ImageDraw.Draw(image)
    draw.rectangle((30, 205, 225, 275), "#2563eb")
    draw.text((50, 240), "Get started", "white", ImageFont.load_default(30), "lm")
    pixels = np.asarray(image)
    parts = split_at_panel_edges(pixels, make_box_region(48, 226, 415, 254))
    assert [read_region(ENGINE, pixels, part).text for part in parts] == [
        "Get started",
        "Learn more",
    ]
    assert len(split_at_panel_edges(np.asarray(PLAIN), make_box_region(*find_ink_box(PLAIN)))) == 1


def test_a_band_that_cuts_its_letters_is_fitted_to_them():
    left, top, right, bottom = box = find_ink_box(PLAIN)
    band = fit_band_to_ink(np.asarray(PLAIN), make_box_region(left + 9, top + 6, right, bottom - 9))
    assert band.polygon[[0, 2]].ravel() == pytest.approx(box, abs=2)


def test_very_wide_letters_are_read():
    wide = draw_lines([("delicate and", 48, 10, 240)], (300, 480)).resize((840, 480))
    assert [line.text for line in read_lines(wide)] == ["delicate and"]


def test_the_polygon_encloses_the_ink():
    (line,) = read_lines(PLAIN)
    assert line.polygon[[0, 2]].ravel() == pytest.approx(find_ink_box(PLAIN), abs=6)


@pytest.mark.parametrize("degrees", [7, -30, 90, -90, 180])
def test_a_rotated_line_is_read_in_its_own_direction(degrees):
    (line,) = read_lines(PLAIN.rotate(degrees, Image.BICUBIC, fillcolor="white"))
    assert line.text == TEXT
    direction = complex(*line.polygon[len(line.polygon) // 2 - 1] - line.polygon[0])
    assert abs(np.angle(direction * np.exp(1j * np.radians(degrees)), deg=True)) < 2


@pytest.mark.parametrize(
    "compute_source",
    [
        lambda x, y: (240 + 450 * np.arctan2(x - 240, 690 - y), 690 - np.hypot(x - 240, 690 - y)),
        lambda x, y: (
            240 + (x - 240) / (1 - (x - 240) / 900),
            240 + (y - 240) / (1 - (x - 240) / 900),
        ),
    ],
    ids=["curved", "perspective"],
)
def test_a_distorted_line_is_read(compute_source):
    assert [line.text for line in read_lines(warp_image(PLAIN, compute_source))] == [TEXT]


@pytest.mark.parametrize("box", [(66, 262, 410, 264), (55, 205, 425, 280)], ids=["rule", "box"])
def test_an_underline_or_a_box_is_not_ink(box):
    image = PLAIN.copy()
    ImageDraw.Draw(image).rectangle(box, outline="black", width=3)
    (line,), (plain,) = read_lines(image), read_lines(PLAIN)
    assert line.text == TEXT
    expected_area = plain.coverage.sum() / plain.scale**2
    assert line.coverage.sum() / line.scale**2 == pytest.approx(expected_area, rel=0.06)


def test_a_tight_crop_is_read():
    assert [line.text for line in read_lines(PLAIN.crop(find_ink_box(PLAIN)))] == [TEXT]


def test_a_loosely_drawn_region_is_fitted_to_its_text():
    line = read_region(ENGINE, np.asarray(PLAIN), make_box_region(50, 208, 430, 276))
    assert line.text == TEXT
    assert line.height > 28


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (60, 200), (400, 400)])
def test_an_image_without_text_has_no_lines(shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    for pixels in (noise, cv2.GaussianBlur(noise, (0, 0), 4), np.zeros_like(noise)):
        assert read_lines(pixels) == []


def test_given_text_is_aligned_with_the_ink():
    (line,) = read_lines(PLAIN)
    assert align_text(line, "MORNING  bákery").boxes == pytest.approx(line.boxes, abs=3)
    assert align_text(line, "bakery").boxes == pytest.approx(line.boxes[7:], abs=3)
    assert len(align_text(line, "永和").boxes) == 2


def test_a_slice_keeps_its_position_in_the_image():
    (line,) = read_lines(PLAIN)
    word = pickle.loads(pickle.dumps(line.slice_letters(7, 13)))
    assert word.text == "bakery"
    expected = line.map_to_image(line.boxes[7:, :2])
    assert word.map_to_image(word.boxes[:, :2]) == pytest.approx(expected, abs=0.01)
    assert align_text(word, "bakery").boxes == pytest.approx(word.boxes, abs=2)


def test_punctuation_and_spaces_are_read():
    text = "Open today, 7:30 (free)."
    assert [line.text for line in read_lines(draw_lines([(text, 36, 30, 240)]))] == [text]


def test_stacked_letters_are_one_word():
    letters = [(char, 60, 200, 60 + 62 * index) for index, char in enumerate("HOTEL")]
    assert [line.text for line in read_lines(draw_lines(letters))] == ["HOTEL"]


def test_a_cancelled_search_stops():
    cancelled = threading.Event()
    cancelled.set()
    with cancellation_scope(cancelled), pytest.raises(CancelledError):
        read_lines(PLAIN)
