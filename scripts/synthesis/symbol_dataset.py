"""Synthetic alphabets: the scripts of the Noto fonts, rotated and copied as if by hand.

A writer who copies an unfamiliar symbol keeps its topology, and misjudges the length and direction
of every line. So each segment of a glyph's skeleton is scaled and rotated, and the vertices are
then positioned by least squares.
"""

import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.unicodedata import script
from numpy.typing import NDArray

from fontnet.fonts.freetype_face import FontFace
from fontnet.glyphs.model import Bitmap
from fontnet.strokes.bundled import load_bundled_templates
from fontnet.strokes.segments import WORKING_SIZE, find_segments
from fontnet.strokes.template_extraction import trace_paths
from scripts.data.download_packages import fetch_debian_package
from scripts.synthesis.augmentation import Image, dilate_ink, warp_elastically
from scripts.synthesis.handwriting import render_handwriting, resample_strokes, seed_random

HELD_OUT_SCRIPTS = {"Armi", "Bali", "Grek", "Java", "Khmr", "Latn", "Lepc", "Osma", "Phnx", "Runr"}
"""The network is not trained on these. They include the scripts that it is evaluated on."""
_MAX_CHARS_PER_FONT = 250
_MIN_CHARS_PER_SCRIPT = 18
_MAX_FORMS_PER_CHAR = 2
_MAX_SEGMENT_COUNT = 60
_REGULARIZATION = 0.004
_IMAGE_SIZE, _MARGIN = 104, 7
_SUBPIXEL_BITS = 4
_HAN_FRACTION, _PRINTED_FRACTION = 0.05, 0.08

type ComplexArray = NDArray[np.complex128]


class Symbol(NamedTuple):
    """One glyph. Points are complex numbers, in a box about 1 wide."""

    image: NDArray[np.uint8]
    vertices: ComplexArray
    segment_vectors: ComplexArray
    vertex_response: NDArray[np.floating]
    """(vertices, segments): the displacement of each vertex for a change in each segment."""
    paths: list[list[int]]
    """The strokes, as vertex indices."""


class SymbolDataset:
    """Pairs of images of one symbol. With `held_out`, they are from HELD_OUT_SCRIPTS."""

    def __init__(self, work_directory: Path, seed: int, held_out: bool = False) -> None:
        self.rng = np.random.default_rng(seed)
        seed_random(seed)
        self._alphabets = _read_alphabets(work_directory, held_out)
        weights = np.sqrt([*map(len, self._alphabets)])
        self._probabilities = weights / weights.sum()

    def sample_pairs(self, max_count: int) -> list[tuple[Image, Image]]:
        """Return two copies each of up to `max_count` symbols of one alphabet."""
        rng = self.rng
        if rng.random() < _HAN_FRACTION:
            return self._sample_han_pairs(max_count)
        alphabet = self._alphabets[rng.choice(len(self._alphabets), p=self._probabilities)]
        angle = np.pi / 2 * rng.integers(4) + rng.normal(0, 0.2) * rng.integers(2)
        rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        rotation *= [1, rng.choice([-1, 1])]

        def render_copy(forms: list[Symbol]) -> Image:
            transform = rotation @ (np.eye(2) + rng.normal(0, 0.11, (2, 2)))
            is_printed = rng.random() < _PRINTED_FRACTION
            render = self._render_printed if is_printed else self._render_handwritten
            return render(forms[rng.integers(len(forms))], transform)

        indices = rng.permutation(len(alphabet))[:max_count]
        return [(render_copy(alphabet[index]), render_copy(alphabet[index])) for index in indices]

    def _sample_han_pairs(self, count: int) -> list[tuple[Image, Image]]:
        """Use consecutive templates, which share a radical."""
        templates, pairs = load_bundled_templates(), []
        start = int(self.rng.integers(len(templates.labels) - count))
        for template in map(templates.get_template, range(start, start + count)):
            strokes, components = resample_strokes(template), np.array(template.components)
            first, second = (
                render_handwriting(strokes, components, speed, 1.3)
                for speed in self.rng.random(2) / 2
            )
            pairs.append((first, second))
        return pairs

    def _render_printed(self, symbol: Symbol, transform: NDArray[np.float64]) -> Image:
        centre = np.array(symbol.image.shape) / 2
        affine = np.column_stack([transform.T, centre - centre @ transform])
        ink = cv2.warpAffine(symbol.image.astype(np.float32) / 255, affine, symbol.image.shape)
        ink = dilate_ink(np.asarray(ink), self.rng.uniform(0, 2))
        return warp_elastically(self.rng, ink, self.rng.uniform(0, 2.5), 25)

    def _render_handwritten(self, symbol: Symbol, transform: NDArray[np.float64]) -> Image:
        amount = self.rng.uniform(0.4, 1.5)
        lines = self._trace_strokes(symbol.paths, self._deform_vertices(symbol, amount), amount)
        points = np.concatenate(lines).view(np.float64).reshape(-1, 2) @ transform
        scale = (_IMAGE_SIZE - 2 * _MARGIN) / (np.ptp(points, axis=0).max() + 1e-6)
        pixels = ((points - points.min(axis=0)) * scale + _MARGIN) * 2**_SUBPIXEL_BITS
        polylines = np.split(pixels.astype(np.int32), np.cumsum([*map(len, lines)])[:-1])
        image = np.zeros((_IMAGE_SIZE, _IMAGE_SIZE), np.uint8)
        thickness = int(self.rng.choice([1, 2, 2, 3, 3, 4, 5, 6]))
        cv2.polylines(image, polylines, False, 255, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
        return image.astype(np.float32) / np.float32(255)

    def _deform_vertices(self, symbol: Symbol, amount: float) -> ComplexArray:
        count = len(symbol.segment_vectors)
        # The errors of consecutive segments are correlated, so that a whole loop changes size.
        errors = self._sample_noise(count, 0.6)
        errors += np.convolve(self._sample_noise(count + 3, 0.5), np.ones(4), "valid")
        factors = np.exp(amount * (0.24 * errors.real + 0.13j * errors.imag))
        changes = symbol.segment_vectors * (factors - 1)
        vertices = symbol.vertices + symbol.vertex_response @ changes
        frequencies, amplitudes = self._sample_noise(3, 4), self._sample_noise(3, 0.02 * amount)
        phases = (vertices[:, None] * frequencies).real + self.rng.uniform(0, 7, 3)
        return np.asarray(vertices + np.sin(phases) @ amplitudes)

    def _trace_strokes(
        self, paths: list[list[int]], vertices: ComplexArray, amount: float
    ) -> list[ComplexArray]:
        """Return polylines with rounded corners, inexact ends, and some short ones omitted."""
        rounding, lines = self.rng.choice([0.1, 0.25, 0.25]), list[ComplexArray]()
        for path, shift in zip(paths, self._sample_noise(len(paths), 0.016 * amount), strict=True):
            points = vertices[path] + shift
            steps = np.diff(points)
            if lines and abs(steps).sum() < 0.16 and self.rng.random() < 0.15:
                continue
            overshoot = self.rng.normal(0, 0.15 * amount, 2).clip(-0.24) * [-1, 1]
            ends = points[[0, -1]] + steps[[0, -1]] * overshoot
            inner = np.column_stack([points[:-1] + rounding * steps, points[1:] - rounding * steps])
            line = np.concatenate([ends[:1], inner.ravel()[1:-1], ends[1:]])
            lines.append(line + self._sample_noise(len(line), 0.004 * amount))
        return lines

    def _sample_noise(self, count: int, deviation: float) -> ComplexArray:
        return self.rng.normal(0, deviation, 2 * count).view(np.complex128)


def _read_alphabets(work_directory: Path, held_out: bool) -> list[list[list[Symbol]]]:
    """Return, for each script, the forms of each of its characters."""
    scripts: dict[str, dict[str, list[Symbol]]] = defaultdict(lambda: defaultdict(list))
    package_directory = fetch_debian_package("fonts-noto-core", work_directory)
    for path in sorted(package_directory.rglob("*-Regular.ttf")):
        font = FontFace(path.read_bytes())
        chars = [
            char
            for char in font.coverage
            if unicodedata.category(char)[0] in "LNS"
            and not unicodedata.decomposition(char)
            and (script(char) in HELD_OUT_SCRIPTS) == held_out
        ]
        for char in chars[:: len(chars) // _MAX_CHARS_PER_FONT + 1]:
            forms = scripts[script(char)][char]
            rendered = len(forms) < _MAX_FORMS_PER_CHAR and font.render_char(char)
            if rendered and (symbol := _extract_symbol(np.asarray(rendered))):
                forms.append(symbol)
    alphabets = ([*filter(None, forms.values())] for forms in scripts.values())
    return [alphabet for alphabet in alphabets if len(alphabet) >= _MIN_CHARS_PER_SCRIPT]


def _extract_symbol(bitmap: Bitmap) -> Symbol | None:
    segments = find_segments(bitmap.astype(np.float32))
    if not 0 < len(segments.edges) <= _MAX_SEGMENT_COUNT:
        return None
    vertices = (segments.vertices - segments.vertices.mean(axis=0)) @ [1, 1j] / WORKING_SIZE
    identity = np.eye(len(vertices))
    incidence = np.diff(identity[segments.edges], axis=1)[:, 0]
    response = np.linalg.solve(incidence.T @ incidence + _REGULARIZATION * identity, incidence.T)
    image = cv2.resize(bitmap.view(np.uint8) * 255, (64, 64), interpolation=cv2.INTER_AREA)
    paths = [*trace_paths(segments)]
    return Symbol(np.pad(image, 20), vertices, incidence @ vertices, response, paths)
