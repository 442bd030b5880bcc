"""Tiny fonts and images, built in code."""

import io

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import Image

HOSTILE_NAME = '=1+1,"<img src=x onerror=alert(1)>&\x1b[31m[bold]é'
ADVANCE = 700


def make_box(left, bottom, right, top):
    return [(left, bottom), (left, top), (right, top), (right, bottom)]


NOTDEF = [make_box(50, 0, 450, 700), make_box(100, 50, 400, 650)[::-1]]


def make_letters(stem=100, slant=0.0):
    """A, H and L from overlapping bars, 700 high."""
    left, right = make_box(50, 0, 50 + stem, 700), make_box(610 - stem, 0, 610, 700)
    shapes = {
        "A": [left, right, make_box(50, 700 - stem, 610, 700), make_box(50, 200, 610, 200 + stem)],
        "H": [left, right, make_box(50, 300, 610, 300 + stem)],
        "L": [left, make_box(50, 0, 470, stem)],
    }
    return {
        char: [[(round(x + slant * y), y) for x, y in contour] for contour in contours]
        for char, contours in shapes.items()
    }


def make_builder(
    shapes, family="Test", style="Regular", cff=False, kerning=None, weight=400, **names
):
    outlines = {".notdef": NOTDEF, "space": []} | {f"u{ord(c):04X}": s for c, s in shapes.items()}
    builder = FontBuilder(1000, isTTF=not cff)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({32: "space"} | {ord(char): f"u{ord(char):04X}" for char in shapes})
    glyphs, metrics = {}, {}
    for name, contours in outlines.items():
        advance = 300 if name == "space" else ADVANCE
        pen = T2CharStringPen(advance, None) if cff else TTGlyphPen(None)
        for first, *rest in contours:
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        glyphs[name] = pen.getCharString() if cff else pen.glyph()
        metrics[name] = advance, min((x for contour in contours for x, _ in contour), default=0)
    if cff:
        builder.setupCFF("Test", {}, glyphs, {})
    else:
        builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    url = {"vendorURL": names.pop("url")} if "url" in names else {}
    builder.setupNameTable({"familyName": family, "styleName": style} | url | names, mac=False)
    builder.setupOS2(usWeightClass=weight)
    builder.setupPost()
    if kerning:
        rules = [f"pos u{ord(a):04X} u{ord(b):04X} {units};" for (a, b), units in kerning.items()]
        builder.addOpenTypeFeatures(f"feature kern {{ {' '.join(rules)} }} kern;")
    return builder


def save_font(builder, flavor=None):
    stream = io.BytesIO()
    builder.font.flavor = flavor
    builder.save(stream)
    return stream.getvalue()


def make_font(*arguments, flavor=None, **options):
    return save_font(make_builder(*arguments, **options), flavor)


def make_variable_font():
    """Its Light is make_letters(60) and its Black is make_letters(200)."""
    light, black = make_letters(60), make_letters(200)
    builder = make_builder(light, "Vary")
    instances = [
        {"stylename": n, "location": {"wght": w}} for n, w in (("Light", 300), ("Black", 900))
    ]
    builder.setupFvar([("wght", 300, 300, 900, "Weight")], instances)
    deltas = {
        char: (np.concatenate(black[char]) - np.concatenate(light[char])).tolist() for char in light
    }
    builder.setupGvar(
        {
            f"u{ord(char):04X}": [
                TupleVariation({"wght": (0, 1, 1)}, [*map(tuple, delta), *[(0, 0)] * 4])
            ]
            for char, delta in deltas.items()
        }
    )
    return save_font(builder)


def encode_image(image, image_format="PNG", **options):
    """Return an image file's bytes. A boolean array is drawn black on white."""
    if isinstance(image, np.ndarray):
        image = Image.fromarray(np.uint8(~image) * 255 if image.dtype == bool else image)
    stream = io.BytesIO()
    image.save(stream, image_format, **options)
    return stream.getvalue()


def make_random_bitmaps(count, seed=0):
    """Glyphs of a few random rectangles each."""
    rng = np.random.default_rng(seed)
    glyphs = np.zeros((count, 200, 200), bool)
    for glyph in glyphs:
        for top, left, height, width in rng.integers((0, 0, 1, 1), (200, 200, 150, 150), (4, 4)):
            glyph[top : top + height, left : left + width] ^= True
    return glyphs
