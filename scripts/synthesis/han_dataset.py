"""Images of Han characters: synthetic handwriting, deformed font glyphs, and non-characters.

scripts/synthesis/han_sources.py builds the archive that they are made from.
"""

import lzma
import string
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fontnet.imaging.skeleton import skeletonize
from scripts.synthesis.fast_handwriting import render_fast_handwriting, sample_shear
from scripts.synthesis.han_components import ComponentLibrary, Decomposition
from scripts.synthesis.handwriting import (
    IMAGE_SIZE,
    POINTS_PER_STROKE,
    Points,
    render_handwriting,
    seed_random,
)
lazy from scripts.synthesis.han_sources import build_sources

type Image = NDArray[np.float32]

SOURCES_NAME = "han_sources.npz"
GLYPH_SIZE = 72
_LATIN_LABELS = string.ascii_uppercase + string.ascii_lowercase + string.digits
_LATIN_FRACTION, _NEGATIVE_FRACTION = 0.035, 0.045
_FREQUENCY_EXPONENT = 0.28
"""Classes are sampled in proportion to this power of their frequency."""
_FREQUENCY_RANGE, _MIN_COMMON_FREQUENCY = (2.0, 5.5), 4.2
_MAX_FONT_FRACTION = 0.45
_FULL_FONT_WEIGHT = 70
"""A character's probability of being drawn from a font is its fonts' total weight over this."""
_MIN_COMPONENT_WEIGHT = 2
"""Fonts with at least this weight are handwritten, and their glyphs are cut into components."""
_COMPOSED_FRACTION = 0.3
_SCAN_FRACTION = 0.6


def is_common(char: str) -> bool:
    """Return whether `char` is a kana, or is in level 1 of GB 2312 or of JIS X 0208."""
    chinese, japanese = (char.encode(codec, "ignore")[:1] for codec in ("gb2312", "shift_jis"))
    return b"\xb0" <= chinese <= b"\xd7" or b"\x82" <= japanese <= b"\x97"


def pack_glyphs(bitmaps: Sequence[NDArray[np.bool_]]) -> NDArray[np.uint8]:
    """Compress square bitmaps of GLYPH_SIZE, each row as its difference from the row above."""
    rows = np.array([np.packbits(bitmap, axis=1) for bitmap in bitmaps])
    rows[:, 1:] ^= rows[:, :-1].copy()
    return np.frombuffer(lzma.compress(rows.transpose(0, 2, 1).tobytes(), preset=2), np.uint8)


def _unpack_glyphs(data: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the bitmaps of `pack_glyphs`, with their rows still packed as bits."""
    columns = np.frombuffer(lzma.decompress(data.tobytes()), np.uint8)
    columns = np.bitwise_xor.accumulate(columns.reshape(-1, GLYPH_SIZE // 8, GLYPH_SIZE), axis=2)
    return columns.transpose(0, 2, 1)


class HanDataset:
    """A random source of labelled images, as coverage from 0 to 1.

    Parameters
    ----------
    held_out
        Whether to use the font glyphs that are excluded from training, instead of the others.

    Attributes
    ----------
    labels
        The Han classes, the Latin letters and digits, and "" for anything else.
    """

    def __init__(self, work_directory: Path, seed: int, held_out: bool = False) -> None:
        if not (work_directory / SOURCES_NAME).exists():
            build_sources(work_directory)
        with np.load(work_directory / SOURCES_NAME) as archive:
            sources = dict(archive)
        han_labels = sources["han_labels"].tolist()
        self.labels: list[str] = [*han_labels, *_LATIN_LABELS, ""]
        self.han_count = len(han_labels)
        self.class_probabilities = _compute_class_probabilities(han_labels, sources["frequencies"])
        known = set(self.labels)

        self._templates: dict[str, list[tuple[Points, NDArray[np.intp]]]] = defaultdict(list)
        splits = sources["stroke_counts"].cumsum()[:-1]
        points = np.ascontiguousarray(sources["stroke_deltas"].transpose(2, 0, 1).cumsum(1) / 255)
        for char, strokes, components in zip(
            sources["template_chars"].tolist(),
            np.split(points, splits),
            np.split(sources["components"].astype(np.intp), splits),
            strict=True,
        ):
            self._templates[char if char in known else ""].append((strokes, components))

        decompositions = (
            Decomposition(char, operator == "d", (first, second))
            for char, operator, first, second in sources["decompositions"].tolist()
        )
        strokes_by_char = {char: items[0][0] for char, items in self._templates.items()}
        self._components = ComponentLibrary(decompositions, strokes_by_char)

        self._bitmaps = _unpack_glyphs(sources["glyph_data"])
        self._glyph_indices: dict[str, list[int]] = defaultdict(list)
        chars, weights = sources["glyph_chars"].tolist(), sources["glyph_weights"].tolist()
        for index in np.flatnonzero(sources["glyph_is_held_out"] == held_out).tolist():
            label = chars[index] if chars[index] in known else ""
            self._glyph_indices[label] += [index] * weights[index]
            if not held_out and weights[index] >= _MIN_COMPONENT_WEIGHT:
                self._components.add_glyph(label, self._get_bitmap(index), weights[index] ** 2 // 4)
        self._full_font_weight = 1 if held_out else _FULL_FONT_WEIGHT
        self.set_seed(seed)

    def set_seed(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        seed_random(seed)

    def sample_batch(self, count: int) -> tuple[list[Image], NDArray[np.int64]]:
        """Return `count` images and their indices in `labels`."""
        indices = self.rng.choice(len(self.labels), count, p=self.class_probabilities)
        return [self.sample_image(self.labels[index]) for index in indices], indices

    def sample_image(self, label: str) -> Image:
        """Return an image of `label` from the training distribution."""
        image = self._sample_character(label) if label else self._sample_negative()
        return simulate_scan(self.rng, image) if self.rng.random() < _SCAN_FRACTION else image

    def has_glyph(self, label: str) -> bool:
        return bool(self._glyph_indices[label])

    def render_strokes(self, label: str, speed: float, deformation: float = 1.0) -> Image:
        """Return synthetic handwriting of `label`. With "", of a character outside `labels`."""
        templates = self._templates[label]
        strokes, components = templates[self.rng.integers(len(templates))]
        render = render_handwriting if label.isascii() and label else render_fast_handwriting
        return render(strokes, components, speed, deformation)

    def render_glyph(self, label: str, deformation: float = 1.0) -> Image:
        """Return a font's glyph of `label`, warped, and often redrawn along its skeleton."""
        indices = self._glyph_indices[label]
        bitmap = self._get_bitmap(indices[self.rng.integers(len(indices))])
        return _redraw_glyph(self.rng, bitmap * np.float32(1), deformation)

    def render_word(self) -> Image:
        """Return two to five Han characters or letters in a row, or Han characters in a column."""
        rng = self.rng
        is_latin = rng.random() < 0.4
        pool = self.labels[self.han_count : -1] if is_latin else self.labels[: self.han_count]
        labels = [
            pool[index] for index in rng.integers(len(pool), size=rng.integers(2, 5) + is_latin)
        ]
        images = [self._sample_character(label) for label in labels]
        axis = int(is_latin or rng.random() < 0.8)
        gap = [(0, 0), (0, 0)]
        gap[axis] = (0, int(rng.integers(2, 16)))
        crops = [image.compress(image.max(axis=1 - axis) > 0.1, axis) for image in images]
        return np.concatenate([np.pad(crop, gap) for crop in crops], axis)

    def _get_bitmap(self, index: int) -> NDArray[np.uint8]:
        return np.unpackbits(self._bitmaps[index], axis=1)

    def _sample_character(self, label: str) -> Image:
        rng = self.rng
        if rng.random() < _COMPOSED_FRACTION and self._components.can_compose(label):
            glyph = self._components.compose_glyph(rng, label, GLYPH_SIZE)
            return _redraw_glyph(rng, glyph, rng.uniform(0.1, 1.0))
        font_fraction = len(self._glyph_indices[label]) / self._full_font_weight
        if rng.random() < min(_MAX_FONT_FRACTION, font_fraction):
            return self.render_glyph(label, rng.uniform(0.1, 1.3))
        speed = max(0.0, rng.uniform(-0.25, 1.35)) * (0.3 if label.isascii() and label else 1)
        return self.render_strokes(label, speed, rng.uniform(0.6, 1.2))

    def _sample_negative(self) -> Image:
        """Return a character outside `labels`, a word, noise or a scribble."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.5:
            return self.render_glyph("", rng.uniform(0, 0.7))
        if kind < 0.65:
            return self.render_strokes("", rng.uniform(0, 0.3), 0.7)
        if kind < 0.82:
            return self.render_word()
        if kind < 0.88:
            noise = _sample_noise(rng, int(rng.integers(5, 40)))
            return np.clip((noise - np.float32(rng.uniform(-0.6, 1))) * 3, 0, 1)
        count = int(rng.integers(3, 10))
        turns = rng.normal(0, 0.7, (count, POINTS_PER_STROKE)).cumsum(axis=1)
        angles = rng.uniform(0, 7, (count, 1)) + turns
        walks = np.stack([np.cos(angles), np.sin(angles)], axis=2).cumsum(axis=1)
        strokes = walks * rng.uniform(0.03, 0.12) + rng.uniform(-0.3, 0.3, (count, 1, 2))
        return render_handwriting(strokes, np.arange(count), rng.random(), 1.0)


def _redraw_glyph(rng: Generator, coverage: Image, deformation: float) -> Image:
    """Warp a glyph of GLYPH_SIZE to IMAGE_SIZE, and change its weight or trace it with a pen."""
    blurred = cv2.GaussianBlur(coverage, (3, 3), 0.6)
    glyph = cv2.remap(blurred, _sample_warp(rng, deformation), None, cv2.INTER_LINEAR)
    style = rng.random()
    if style < 0.35:
        level = np.float32(rng.uniform(0.05, 0.4))
        return np.clip((glyph - level) / (0.2 + level), 0, 1)
    is_off_skeleton = ~skeletonize(glyph > rng.uniform(0.25, 0.5))
    distances = cv2.distanceTransform(is_off_skeleton.view(np.uint8), cv2.DIST_L2, 3)
    radius = rng.uniform(1.1, 2.9) * (1 + rng.uniform(0, 0.25) * _sample_noise(rng, 9))
    pen = np.clip(radius - cv2.GaussianBlur(distances, (3, 3), 0.5) + np.float32(0.3), 0, 1)
    if style < 0.6:
        # Where the brush was thin, the pen is faint or lifted.
        pen *= np.clip(cv2.GaussianBlur(glyph, (5, 5), 1.3) * rng.uniform(1.1, 2), 0, 1)
    return np.asarray(pen, np.float32)


def simulate_scan(rng: Generator, image: Image) -> Image:
    """Return `image` as a scan of pen on paper: 30 to 120 pixels wide, uneven and grainy.

    The levels are stretched as `extract_ink` stretches them.
    """
    scale = rng.uniform(0.6, 1.2) ** 2 * IMAGE_SIZE / min(image.shape)
    size = [max(2, round(side * scale)) for side in image.shape[::-1]]
    scan = cv2.resize(
        image, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
    )
    if rng.random() < 0.5:
        scan = cv2.GaussianBlur(scan, (3, 3), rng.uniform(0.4, 0.9))
    pressure = cv2.resize(rng.standard_normal((8, 8), np.float32), size) * rng.uniform(0, 0.3)
    grain = (rng.random(scan.shape, np.float32) - 0.5) * rng.uniform(0, 0.7)
    scan = scan * (1 + pressure + grain)
    peak = max(float(scan.max()), 1e-3)
    scan *= scan > rng.uniform(0, 0.2) * peak
    return np.asarray(np.clip(scan * (rng.uniform(1, 1.5) / peak), 0, 1), np.float32)


def _compute_class_probabilities(
    han_labels: list[str], frequencies: NDArray[np.floating]
) -> NDArray[np.float64]:
    floors = np.where([*map(is_common, han_labels)], _MIN_COMMON_FREQUENCY, _FREQUENCY_RANGE[0])
    weights = 10 ** (_FREQUENCY_EXPONENT * np.clip(frequencies, floors, _FREQUENCY_RANGE[1]))
    han = (1 - _LATIN_FRACTION - _NEGATIVE_FRACTION) * weights / weights.sum()
    latin = np.full(len(_LATIN_LABELS), _LATIN_FRACTION / len(_LATIN_LABELS))
    return np.concatenate([han, latin, [_NEGATIVE_FRACTION]])


def _sample_noise(rng: Generator, knot_count: int) -> Image:
    """Return smooth noise of IMAGE_SIZE, with a deviation of about 1."""
    knots = rng.standard_normal((knot_count, knot_count), np.float32)
    return np.asarray(cv2.resize(knots, (IMAGE_SIZE, IMAGE_SIZE), interpolation=cv2.INTER_CUBIC))


def _sample_warp(rng: Generator, amount: float) -> Image:
    """Return a map for `cv2.remap` from IMAGE_SIZE to GLYPH_SIZE: shear, stretch and noise."""
    knot_count = int(rng.integers(5, 10))
    noise = rng.standard_normal((knot_count, knot_count, 2), np.float32)
    noise *= np.float32(amount * rng.uniform(6, 17) / knot_count)
    slant, rise, aspect_ratio = sample_shear(amount)
    forward = np.array([[aspect_ratio, aspect_ratio * slant], [rise + 0.05, 1]])
    extent = 1.06 * GLYPH_SIZE * np.abs(forward).sum(axis=1).max()
    steps = np.arange(IMAGE_SIZE, dtype=np.float32) / (IMAGE_SIZE - 1)
    # Sines that vanish at the borders stretch each axis unevenly.
    x, y = (
        steps - 0.5 + first * np.sin(np.pi * steps) + second * np.sin(2 * np.pi * steps)
        for first, second in (rng.normal(0, amount, (2, 2)) * [0.04, 0.022]).tolist()
    )
    inverse = (np.linalg.inv(forward) * extent).astype(np.float32)
    grid = cv2.resize(noise, (IMAGE_SIZE, IMAGE_SIZE), interpolation=cv2.INTER_CUBIC)
    for axis in range(2):
        grid[..., axis] += inverse[axis, 0] * x + (inverse[axis, 1] * y + GLYPH_SIZE / 2)[:, None]
    return np.asarray(grid, np.float32)
