"""Images of text and handwriting, made without fontnet's own rasterizer."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from fontnet.glyphs.codec import decode_shape
from fontnet.glyphs.model import find_ink_slices
from fontnet.glyphs.typesetting import typeset_line
from tests.support.fonts import encode_image

SUPERSAMPLING = 4
HAN_STROKES = [  # 阿, handwritten
    [(14, 16), (33, 13), (23, 36), (35, 50), (32, 61), (22, 58)],
    [(13, 15), (14, 55), (12, 96)],
    [(42, 19), (70, 16), (98, 15)],
    [(46, 37), (48, 64)],
    [(47, 38), (67, 36), (65, 60)],
    [(49, 61), (66, 59)],
    [(82, 17), (83, 60), (82, 95), (69, 87)],
]
SYMBOL_STROKES = {
    "kite": [[(50, 0), (90, 35), (50, 70), (10, 35), (50, 0)], [(50, 70), (50, 110)]],
    "fork": [[(10, 0), (10, 40), (90, 40), (90, 0)], [(50, 0), (50, 110)], [(25, 110), (75, 110)]],
    "=1+1": [[(0, 0), (90, 20), (0, 45), (90, 70), (0, 95)], [(105, 0), (105, 95)]],
    "<b>é": [[(0, 100), (50, 0), (100, 100), (0, 100)], [(35, 70), (65, 70)], [(0, 0), (100, 0)]],
}


def draw_strokes(strokes, seed=None, stroke_width=5):
    """Return the 140 × 140 coverage of polylines. With a `seed`, every point is jittered."""
    rng, image = np.random.default_rng(seed), Image.new("L", (140 * SUPERSAMPLING,) * 2)
    for stroke in strokes:
        points = np.array(stroke) + (0 if seed is None else rng.normal(0, 2, (len(stroke), 2)))
        points = [*map(tuple, SUPERSAMPLING * (points + 15))]
        ImageDraw.Draw(image).line(points, 255, SUPERSAMPLING * stroke_width, "curve")
    return np.asarray(image.reduce(SUPERSAMPLING), np.float32) / 255


def render_line(collection, face, text, size=64, tracking=0.0):
    """Return the coverage of `text` in a stored face at `size` pixels an em, with a margin."""
    glyphs, em = collection.read_face_glyphs(face, text), SUPERSAMPLING * size
    space_advance = collection.face(face).space_advance
    boxes = typeset_line(text, glyphs, collection.read_kerning(face), space_advance)
    canvas = np.zeros((3 * em, round((boxes[-1].right + 2 + tracking * len(text)) * em)), np.uint8)
    for index, (char, left, bottom, right, top) in enumerate(boxes):
        bitmap = decode_shape(glyphs[char].shape)
        ink = cv2.resize(
            np.uint8(bitmap[find_ink_slices(bitmap)]) * 255,
            (round((right - left) * em), round((top - bottom) * em)),
        )
        y, x = round((2 - top) * em), round((1 + left + tracking * index) * em)
        canvas[y : y + ink.shape[0], x : x + ink.shape[1]] |= ink
    image = Image.fromarray(np.pad(canvas[find_ink_slices(canvas)], em // 2))
    return np.asarray(image.reduce(SUPERSAMPLING), np.float32) / 255


def colorize(coverage, ink=(0, 0, 0), background=(255, 255, 255)):
    blended = background + coverage[..., None] * np.subtract(ink, background)
    return blended.round().astype(np.uint8)


def encode_coverage(coverage, image_format="PNG"):
    """Return an image file that shows `coverage` black on white."""
    return encode_image(colorize(coverage), image_format)


def make_disc(radius):
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def make_variants(coverage):
    """Map the names of formats, colourings and degradations to functions that encode `coverage`."""
    height, width = coverage.shape
    plain, (y, x) = Image.fromarray(colorize(coverage)), np.indices(coverage.shape)
    exif = Image.Exif()
    exif[0x0112] = 6

    def encode_colours(ink, background):
        return encode_image(colorize(coverage, ink, background))

    def encode_lit(illumination):
        pixels = colorize(coverage, (30,) * 3, (240,) * 3) * illumination[..., None]
        return encode_image(pixels.astype(np.uint8))

    def scale_size(factor):
        return [round(side * factor) for side in plain.size]

    shadow = np.roll(coverage, (height // 25, height // 25), (0, 1))
    stencil = (y % (height // 9) > height // 70).astype(np.float32)
    ink_height = (coverage.max(axis=1) > 0.5).sum()
    formats = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")
    return {name: lambda name=name: encode_image(plain, name) for name in formats} | {
        "rotated by EXIF": lambda: encode_image(plain.rotate(90, expand=True), "JPEG", exif=exif),
        "black on transparent": lambda: encode_colours((0, 0, 0, 255), (0, 0, 0, 0)),
        "white on transparent": lambda: encode_colours((255,) * 4, (255, 255, 255, 0)),
        "palette": lambda: encode_image(plain.quantize(16)),
        "one bit": lambda: encode_image(coverage > 0.5),
        "sixteen bits": lambda: encode_image((60000 - 50000 * coverage).astype(np.uint16)),
        "CMYK": lambda: encode_image(plain.convert("CMYK"), "JPEG"),
        "light on dark": lambda: encode_colours((250, 240, 200), (10, 20, 60)),
        "equally bright": lambda: encode_colours((200, 60, 60), (40, 140, 70)),
        "gradient": lambda: encode_lit(0.3 + 0.7 * x / width),
        "half in shadow": lambda: encode_lit(
            0.45 + 0.55 * np.clip((x + 0.3 * y - 0.6 * width) / 12, 0, 1)
        ),
        "blurred JPEG": lambda: encode_image(
            cv2.GaussianBlur(colorize(coverage), (0, 0), height / 130), "JPEG", quality=25
        ),
        "outline": lambda: encode_coverage(
            cv2.dilate(coverage, make_disc(max(2, height // 70))) - coverage
        ),
        "drop shadow": lambda: encode_coverage(np.maximum(coverage, 0.55 * shadow)),
        "broken up": lambda: encode_coverage(coverage * stencil),
        "20 pixels": lambda: encode_image(plain.resize(scale_size(20 / ink_height), Image.BOX)),
        "50 megapixels": lambda: encode_image(
            plain.convert("L").resize(scale_size((5e7 / coverage.size) ** 0.5), Image.BILINEAR),
            "JPEG",
        ),
    }
