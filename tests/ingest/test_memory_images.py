import numpy as np
import pytest
from PIL import Image

import fontnet
from tests.support.builds import get_ids_by_family, read_chars_by_family

GLYPHS = np.array([np.tri(200, k=offset, dtype=bool) for offset in (0, 30, 60, 60)])


def read_bitmaps(path, char):
    collection = fontnet.Collection(path)
    glyphs = collection.read_char_glyphs(char)
    return {collection.face(i).name: np.asarray(glyph).tolist() for i, glyph in glyphs.items()}


def test_arrays_are_numbered_and_a_second_build_adds_only_the_new_ones(output):
    assert fontnet.build(GLYPHS[1:], output, keep_all=True).faces == 3
    report = fontnet.build(GLYPHS, output, "A", keep_all=True)
    assert (report.read, report.unchanged) == (1, 3)
    assert read_bitmaps(output, "A") == dict(zip("3012", GLYPHS.tolist(), strict=True))
    fontnet.build(GLYPHS[0].T, output, "b", keep_all=True)
    assert read_chars_by_family(output) == {"0": "Ab", "1": "A", "2": "A", "3": "A"}


def test_a_mapping_names_images_of_any_type(output, small):
    grey = np.uint8(~GLYPHS[0]) * 255
    images = {"grey": grey, "R.G/B": np.dstack([grey] * 3), "PIL": Image.fromarray(grey)}
    fontnet.build(images, output, "x", keep_all=True)
    assert [*read_bitmaps(output, "x").values()] == [GLYPHS[0].tolist()] * 3
    glyph = small.read_glyph(get_ids_by_family(small)["Only H"], "H")
    fontnet.build({"copied": {"H": glyph, "永": GLYPHS[1]}}, output, keep_all=True)
    assert read_chars_by_family(output)["copied"] == "H永"
    assert read_bitmaps(output, "H") == {"copied": np.asarray(glyph).tolist()}


def test_bad_images_are_named(output):
    with pytest.raises(fontnet.FontnetError, match="chars must be the one character"):
        fontnet.build(GLYPHS, output, "AB")
    with pytest.raises(fontnet.FontnetError, match="image 1: "):
        fontnet.build([GLYPHS[0], np.zeros(7)], output)
    report = fontnet.build(
        {"blank": np.zeros((9, 9), bool), "<b>": GLYPHS[0]}, output, keep_all=True
    )
    (record,) = report.to_records()
    assert ("blank.png" in record["file"], "is blank" in record["cause"]) == (True, True)
    assert repr(report) == "<BuildReport faces=1, read=1, unchanged=0, skipped=1>"
    assert "blank.png" in report._repr_html_()
    assert "<figcaption>&lt;b&gt;</figcaption>" in fontnet.Collection(output)._repr_html_()
