"""Synthetic images for the speed benchmarks, drawn by Pillow in its built-in font."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

type Strokes = list[list[tuple[int, int]]]

HAN_STROKES: Strokes = [  # 阿
    [(14, 16), (33, 13), (23, 36), (35, 50), (32, 61), (22, 58)],
    [(13, 15), (14, 55), (12, 96)],
    [(42, 19), (70, 16), (98, 15)],
    [(46, 37), (48, 64)],
    [(47, 38), (67, 36), (65, 60)],
    [(49, 61), (66, 59)],
    [(82, 17), (83, 60), (82, 95), (69, 87)],
]
_POSTER_LINES = ("Harbour Festival", "Music by the water", "Saturday 14 June", "Free entry for all")


def encode_image(image: Image.Image, image_format: str = "PNG") -> bytes:
    stream = io.BytesIO()
    image.save(stream, image_format)
    return stream.getvalue()


def render_text(text: str, size: int) -> Image.Image:
    """Return one line of black text on white, at `size` pixels per em."""
    font = ImageFont.load_default(size)
    image = Image.new("RGB", (round(font.getlength(text)) + size, 2 * size), "white")
    ImageDraw.Draw(image).text((size // 2, size // 3), text, "black", font)
    return image


def render_poster() -> Image.Image:
    """Return four lines of decreasing size on a coloured background."""
    image = Image.new("RGB", (1200, 800), "#f2e6c8")
    for index, line in enumerate(_POSTER_LINES):
        font = ImageFont.load_default(130 - 28 * index)
        ImageDraw.Draw(image).text((70, 70 + 180 * index), line, "#5a141e", font)
    return image


def render_photograph() -> Image.Image:
    """Return a 12-megapixel image of a sign on a cluttered background."""
    blocks = np.random.default_rng(5).integers(0, 256, (24, 32, 3), np.uint8)
    image = Image.fromarray(blocks).resize((4032, 3024), Image.Resampling.NEAREST)
    image.paste(render_text("Harbour", 400), (700, 900))
    return image.filter(ImageFilter.BoxBlur(2))


def make_symbol(seed: int) -> Strokes:
    """Return three random strokes of three points each, in a box 100 across."""
    points = np.random.default_rng(seed).integers(0, 100, (3, 3, 2)).tolist()
    return [[(x, y) for x, y in stroke] for stroke in points]


def render_strokes(strokes: Strokes, seed: int) -> Image.Image:
    """Return `strokes` as handwriting, 140 pixels across, with each point jittered."""
    rng, image = np.random.default_rng(seed), Image.new("L", (560, 560), 255)
    for stroke in strokes:
        points = 4 * (np.array(stroke) + rng.normal(15, 2, (len(stroke), 2)))
        ImageDraw.Draw(image).line([*map(tuple, points)], 0, 20, "curve")
    return image.reduce(4)
