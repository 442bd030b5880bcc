from dataclasses import replace

import numpy as np
import pytest

import fontnet
from fontnet.identification.line_search import LineSearch
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.ocr.engine import load_builtin_engine
from fontnet.ocr.lines import find_regions, read_region
from tests.support.images import colorize, render_line


@pytest.mark.parametrize(
    ("name", "text", "size"),
    [
        ("Alegreya Bold", "Hedge", 50),
        ("Alegreya Bold", "Hedge maze", 56),
        ("Lato Regular", "Doors open at 8:00 p.m. on Friday", 15),
        ("Roboto Regular", "All files will be deleted", 16),
        ("Fira Mono Regular", "total = items.length;", 15),
    ],
)
def test_the_text_is_read_exactly(bundled, face_id_by_name, name, text, size):
    pixels = colorize(render_line(bundled, face_id_by_name(name), text, size))
    assert fontnet.identify(pixels, bundled).text == text


@pytest.mark.parametrize(
    ("misreading", "indices"),
    [
        ("Hedøe at 8:00 p.m.", range(15)),
        ("Hedge at 8:0 p m.", [*range(10), 11, 13, 14]),
        ("Hed ge at8:00 p.m.", range(15)),
        ("Hedge at 8:00 p.,m.", [*range(13), 12, 13, 14]),
    ],
)
def test_the_face_corrects_a_misreading(bundled, face_id_by_name, misreading, indices):
    text, engine = "Hedge at 8:00 p.m.", load_builtin_engine()
    pixels = colorize(render_line(bundled, face_id_by_name("Alegreya Bold"), text, 40))
    line = read_region(engine, pixels, find_regions(engine, pixels)[0])
    assert line.letters == text.replace(" ", "")
    line = replace(
        line,
        text=misreading,
        alternatives=[{char: 0.0} for char in misreading.replace(" ", "")],
        confidences=np.ones(len(indices), np.float32),
        boxes=line.boxes[[*indices]],
    )
    assert LineSearch(bundled.get_index(ThumbnailIndex), 30).rank_line(line).text == text


def test_a_letter_whose_ink_was_not_separated_stays_in_the_text(bundled, face_id_by_name):
    engine = load_builtin_engine()
    pixels = colorize(render_line(bundled, face_id_by_name("Lato Bold"), "Morning bakery", 40))
    line = read_region(engine, pixels, find_regions(engine, pixels)[0])
    left, _, right, _ = line.boxes[1].astype(int)
    line.values[:, left - 1 : right + 2] = line.coverage[:, left - 1 : right + 2] = 0
    assert (
        LineSearch(bundled.get_index(ThumbnailIndex), 30).rank_line(line).text == "Morning bakery"
    )


def test_an_alternate_form_stays_as_it_was_read(bundled, face_id_by_name):
    regular = render_line(bundled, face_id_by_name("Lato Bold"), "Morning s le", 60)
    italic = render_line(bundled, face_id_by_name("Comic Neue Bold"), "a", 56)[26:-26, 27:-27]
    gap_end = np.flatnonzero(np.diff(regular.max(axis=0) > 0.1))[-4]
    letter = np.pad(italic, ((43, len(regular) - 43 - len(italic)), (0, 0)))
    coverage = np.hstack([regular[:, : gap_end - 16], letter, regular[:, gap_end - 3 :]])
    assert fontnet.identify(colorize(coverage), bundled).text == "Morning sale"
