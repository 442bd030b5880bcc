import random

from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.ttProgram import Program

from fontnet.fonts.glyf_digest import hash_glyf_table

TRANSFORMS = [(1, 0, 0, 1), (0.5, 0, 0, 0.5), (0.5, 0, 0, 1), (1, 0.5, 0, 1)]


def make_glyphs(rng):
    """Return random glyphs by name, some of them equal, and the values that define each."""
    glyphs, values = {}, {}
    for index in range(400):
        pen = TTGlyphPen(glyphs)
        if index < 300:
            points = [(0, 0), (0, 9), (rng.choice([-300, -9, 9, 300]), rng.choice([9, 300]))]
            value = (*points, is_curve := rng.random() < 0.5)
            pen.moveTo(points[0])
            for point in [(0, y) for y in range(1, 6)]:  # These have equal flags.
                pen.lineTo(point)
            pen.qCurveTo(*points[1:]) if is_curve else [*map(pen.lineTo, points[1:])]
            pen.closePath()
        else:
            value = tuple((*rng.choice(TRANSFORMS), rng.choice([-5, 500]), 0) for _ in range(2))
            for transform in value:
                pen.addComponent("0", transform)
        glyphs[str(index)], values[str(index)] = pen.glyph(), value
    return glyphs, values


def hash_glyphs(glyphs, **options):
    table = newTable("glyf")
    table.glyphs, table.glyphOrder = glyphs, list(glyphs)
    data = [glyph.compile(table, **options) for glyph in glyphs.values()]
    loca = b"".join(sum(map(len, data[:i])).to_bytes(4) for i in range(len(data) + 1))
    hashes = hash_glyf_table(b"".join(data), loca, has_long_offsets=True)
    return [hashes[start : start + 8] for start in range(0, len(hashes), 8)]


def test_hashes_are_equal_exactly_for_equal_outlines_in_any_encoding():
    glyphs, values = make_glyphs(random.Random(0))
    hashes = hash_glyphs(glyphs)
    pairs = set(zip(hashes, values.values(), strict=True))
    assert len(pairs) == len(set(hashes)) == len(set(values.values())) > 50
    for glyph in glyphs.values():
        glyph.program = Program()
        glyph.program.fromBytecode(b"\xb0\x01")
    assert hash_glyphs(glyphs, optimizeSize=False) == hashes


def test_random_bytes_give_one_hash_for_each_glyph():
    rng = random.Random(0)
    for _ in range(50):
        assert len(hash_glyf_table(rng.randbytes(300), b"\0\0" + rng.randbytes(9), False)) == 32
