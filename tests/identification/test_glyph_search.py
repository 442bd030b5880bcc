import subprocess
import sys

import numpy as np
import pytest

import fontnet
from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.polygons import pack_shapes
from fontnet.identification.glyph_distance import ShapeSearch
from fontnet.identification.thumbnail_index import ThumbnailIndex
from tests.support import reference
from tests.support.fonts import make_random_bitmaps
from tests.support.images import encode_coverage, render_line


def test_the_nearest_shapes_are_those_of_the_full_matrix(bundled):
    glyphs = [*bundled.read_char_glyphs("k").values()][:2000:50]
    bitmaps = np.array([*map(np.asarray, glyphs), *make_random_bitmaps(10)])
    matrix = reference.compute_chamfer_matrix(bitmaps)
    search = ShapeSearch(pack_shapes([*map(encode_shape, bitmaps)]))
    allowed = np.arange(2, len(bitmaps))
    for query in range(0, len(bitmaps), 4):
        distances, indices = zip(*search.find_nearest(bitmaps[query], allowed, 6), strict=True)
        assert distances == pytest.approx(np.sort(matrix[query, allowed])[:6], abs=1e-4)
        assert distances == pytest.approx(matrix[query, [*indices]], abs=1e-4)


def test_identification_needs_no_compiled_kernel(bundled, face_id_by_name, tmp_path):
    for name, text in (("letter", "k"), ("word", "keel")):
        coverage = render_line(bundled, face_id_by_name("Lato Bold"), text)
        (tmp_path / name).write_bytes(encode_coverage(coverage.repeat(2, axis=1)))
    program = "import fontnet, sys; [*map(fontnet.identify, sys.argv[1:])]; print(*sys.modules)"
    command = [sys.executable, "-c", program, *tmp_path.iterdir()]
    modules = subprocess.check_output(command, text=True).split()
    assert "fontnet.identification.look_alikes" in modules
    assert "numba" not in modules


@pytest.mark.parametrize("char", "R&éß")
def test_a_lone_character_is_compared_with_only_a_few_of_the_bundled_ones(
    bundled, face_id_by_name, monkeypatch, char
):
    loaded_chars, load_char = set(), ThumbnailIndex._load_char

    def record_load(index, loaded_char):
        loaded_chars.add(loaded_char)
        return load_char(index, loaded_char)

    monkeypatch.setattr(ThumbnailIndex, "_load_char", record_load)
    bitmap = np.asarray(bundled.read_glyph(face_id_by_name("Lato Bold"), char))
    result = fontnet.identify(np.pad(bitmap, 40), bundled)
    assert (result.text, result.matches[0].name) == (char, "Lato Bold")
    assert len(loaded_chars) < 16
