"""Training pages for the text detector: paragraphs, headlines and signs on varied backgrounds."""

import math
import random
from random import gauss, randint, uniform

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.models.ocr_format import KERNEL_INSET, KERNEL_STRIDE
from scripts.synthesis import scene_effects as effects
from scripts.synthesis.line_dataset import draw_decoration, sample_tracking
from scripts.synthesis.scene_effects import Backgrounds, Image, sample_bernoulli, sample_log_uniform
from scripts.synthesis.text_corpus import EM, FontAtlas, TextCorpus, TypesetLine, typeset_text

PAGE_SIDE = 256
PAGE_DTYPE = np.dtype(
    [
        ("image", np.uint8, (PAGE_SIDE, PAGE_SIDE, 3)),
        ("kernels", np.uint8, (PAGE_SIDE // KERNEL_STRIDE,) * 2),
        ("weights", np.uint8, (PAGE_SIDE // KERNEL_STRIDE,) * 2),
    ]
)
BACKGROUND_WEIGHT = 16
"""The loss weight away from text. Small text has more, so that each line counts about equally."""

_MIN_EM, _MAX_EM = 9, 110
_PADDING = 32
_BAND_SEGMENT_COUNT = 8

type Band = NDArray[np.float32]
"""Left, top, right and bottom of a line."""


class PageDataset:
    def __init__(self, corpus: TextCorpus) -> None:
        self._corpus, self._backgrounds = corpus, Backgrounds()

    def fill_records(self, pages: NDArray[np.void]) -> None:
        """Overwrite `pages`, an array of PAGE_DTYPE, with new samples."""
        self._backgrounds.renew_texture()
        for page in pages:
            self._render_page(page)

    def _render_page(self, page: np.void) -> None:
        shape, is_photograph = (PAGE_SIDE, PAGE_SIDE), sample_bernoulli(0.45)
        if is_photograph and sample_bernoulli(0.6):
            image = self._backgrounds.sample_texture(shape)
        else:
            image = self._backgrounds.sample_paint(shape, effects.sample_colour(), 0.6)
        for _ in range(random.choice([0, 0, 2, 4, 9])):
            x, y, radius = uniform(0, PAGE_SIDE), uniform(0, PAGE_SIDE), sample_log_uniform(5, 250)
            effects.draw_random_shape(image, x, y, radius, effects.sample_colour())
        if sample_bernoulli(0.08):
            self._draw_giant_letters(image)
        kernels, occupied = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
        weights = np.full(shape, BACKGROUND_WEIGHT, np.uint8)
        page_angle = _sample_angle(is_photograph)
        for _ in range(0 if sample_bernoulli(0.1) else random.choice([2, 3, 5, 8])):
            angle = page_angle if sample_bernoulli(0.8) else _sample_angle(is_photograph)
            self._add_block(image, kernels, weights, occupied, angle, is_photograph)
        if sample_bernoulli(0.15):  # The edge of a small image, which is padded.
            x, y = randint(100, PAGE_SIDE), randint(40, PAGE_SIDE)
            colour = effects.sample_colour() if sample_bernoulli(0.5) else cv2.mean(image)[:3]
            image[y:] = image[:, x:] = colour
            kernels[y:] = kernels[:, x:] = 0
        if is_photograph and sample_bernoulli(0.35):
            image = effects.add_lighting(image)
        page["image"] = effects.degrade_image(image, 1, 0.8 if is_photograph else 0.05)
        for name, target in (("kernels", kernels), ("weights", weights)):
            page[name] = cv2.resize(target, page[name].shape, interpolation=cv2.INTER_AREA)

    def _draw_giant_letters(self, image: Image) -> None:
        """Text of this size is not a target: a coarser level of the image pyramid finds it."""
        ink = typeset_text(self._corpus.sample_font(), self._corpus.sample_text(1), 0, 0).ink
        scale = uniform(6, 14)
        x, y = (uniform(0, max(0, side * scale - PAGE_SIDE)) for side in ink.shape[::-1])
        transform = np.array([[scale, 0, -x], [0, scale, -y]])
        mask = cv2.warpAffine(cv2.GaussianBlur(ink, (3, 3), 0), transform, image.shape[1::-1])
        mask = cv2.addWeighted(mask, scale, mask, 0, 128 * (1 - scale))
        image[:] = effects.blend_paint(image, effects.sample_colour(), mask)

    def _add_block(
        self,
        image: Image,
        kernels: Image,
        weights: Image,
        occupied: Image,
        angle: float,
        is_photograph: bool,
    ) -> None:
        """Draw a block of lines where `occupied` is empty, and record its targets."""
        em = sample_log_uniform(_MIN_EM, _MAX_EM if sample_bernoulli(0.6) else 40)
        ink, decorations, bands = self._typeset_block(em)
        size = np.array(ink.shape[::-1])
        sag = 0.0
        if len(bands) == 1 and sample_bernoulli(0.2):
            sag = gauss(0, 0.09) * size[0]
        linear = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
        linear = linear @ [[math.exp(gauss(0, 0.12)), gauss(0, 0.15) * is_photograph], [0, 1]]
        homography = np.eye(3)
        homography[:2, :2] = linear
        homography[2, :2] = [
            uniform(-0.5, 0.5) * is_photograph * sample_bernoulli(0.6) / size.max()
        ] * 2
        homography = homography @ [[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, 1]]

        def compute_sag(x: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.asarray(sag * (2 * x / size[0] - 1) ** 2)

        def project_band(band: Band, inset: float) -> NDArray[np.float64]:
            x = np.linspace(band[0] + inset, band[2] - inset, _BAND_SEGMENT_COUNT + 1)
            x, y = np.append(x, x[::-1]), np.repeat([band[1] + inset, band[3] - inset], len(x))
            points = np.column_stack([x, y + compute_sag(x)])[None]
            return np.asarray(cv2.perspectiveTransform(points, homography)[0], np.float64)

        extent = np.append(np.min(bands, axis=0)[:2], np.max(bands, axis=0)[2:])
        outline = project_band(extent, -0.15 * em)
        side_gap = np.array([-1.0, 0, 1.0, 0]) * em  # Nearer neighbours would read as one line.
        clearance = project_band(extent + side_gap, -0.1 * em)
        for _ in range(6):
            centre = np.array([uniform(20, PAGE_SIDE - 20), uniform(10, PAGE_SIDE - 10)])
            footprint = np.zeros_like(occupied)
            cv2.fillPoly(footprint, [(clearance + centre).astype(np.int32)], 1)
            if not (footprint & occupied).any():
                break
        else:
            return
        occupied |= footprint
        x, y, width, height = cv2.boundingRect(cv2.dilate(footprint, np.ones((9, 9), np.uint8)))
        if not width:
            return
        if sag:
            padding = int(abs(sag)) + 1
            flow = np.zeros((size[1] + 2 * padding, size[0], 2), np.float32)
            flow[..., 1] = -padding - compute_sag(np.arange(size[0], dtype=float))
            flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
            ink, decorations = (cv2.remap(layer, flow, None, flags) for layer in (ink, decorations))
        to_window = [[1, 0, centre[0] - x], [0, 1, centre[1] - y], [0, 0, 1]] @ homography
        to_window = to_window @ [[1, 0, 0.5], [0, 1, 0.5 - (len(ink) - size[1]) / 2], [0, 0, 1]]
        to_window = [[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]] @ to_window
        ink, decorations = (
            cv2.warpPerspective(layer, to_window, (width, height)) for layer in (ink, decorations)
        )
        window = image[y : y + height, x : x + width]
        if sample_bernoulli(0.5 if is_photograph else 0.15):  # A sign or a button.
            plate = np.zeros_like(ink)
            cv2.fillPoly(plate, [(outline + centre - (x, y)).astype(np.int32)], 255, cv2.LINE_AA)
            window[:] = effects.blend_paint(window, effects.sample_colour(), plate, uniform(0.7, 1))
        window[:] = self._paint_block(window, ink, decorations, em, is_photograph)

        for band in bands:
            thickness = float(min(band[2:] - band[:2]))
            weight = BACKGROUND_WEIGHT * min(8, max(1, 60 / thickness))
            _fill_polygon(weights, project_band(band, -0.2 * thickness) + centre, weight)
            _fill_polygon(kernels, project_band(band, KERNEL_INSET * thickness) + centre, 255)

    def _paint_block(
        self, window: Image, ink: Image, decorations: Image, em: float, is_photograph: bool
    ) -> Image:
        red, green, blue, _ = cv2.mean(window, ink)
        colour = effects.sample_contrasting_colour((red, green, blue), sample_log_uniform(22, 120))
        paint = self._backgrounds.sample_paint(ink.shape, colour, 0.4 * sample_bernoulli(0.3))
        if sample_bernoulli(0.1):
            start = randint(0, ink.shape[1] - 1)
            paint[:, start:] = effects.sample_contrasting_colour((red, green, blue), 50)
        if decorations.any():
            window = effects.blend_paint(window, paint, decorations)
        effect_probability = (0.35 if is_photograph else 0.15) * (em > 20)
        return effects.paint_text(window, ink, paint, em, effect_probability)[0]

    def _typeset_block(self, em: float) -> tuple[Image, Image, list[Band]]:
        """Return the ink and decorations of one or more lines at `em` pixels, and their bands."""
        font, tracking = self._corpus.sample_font(), sample_tracking()
        line_count = random.choice([1, 1, 2, 3, randint(2, 2 + int(140 / em))])
        max_length = max(3, min(60, int(sample_log_uniform(120, 600) / (0.55 * em))))
        lines = []
        for _ in range(line_count):
            font = self._corpus.sample_font() if sample_bernoulli(0.1) else font
            text = self._corpus.sample_text(random.choice([1, 2, 8, 8]))[:max_length]
            text = text if sum(map(str.isalnum, text)) else "Ag"
            lines.append(typeset_text(font, text, tracking, _PADDING))
        if sample_bernoulli(0.04):
            lines = [_stack_letters(font, self._corpus.sample_text(1).upper())]
        width = max(line.ink.shape[1] for line in lines)
        alignment, leading = random.choice([0, 0, 0.5, 1]), EM * uniform(0.85, 1.6)
        offsets, top = [], 0
        for previous, line in zip([None, *lines], lines, strict=False):
            if previous:
                min_step = len(previous.ink) - 2 * _PADDING - 0.08 * EM
                top += int(max(previous.baseline + leading - line.baseline, min_step))
            offsets.append((int(alignment * (width - line.ink.shape[1])), top))
        ink = np.zeros((top + max(len(line.ink) for line in lines), width), np.uint8)
        decorations, bands = np.zeros_like(ink), []
        for (x, y), line in zip(offsets, lines, strict=True):
            window = slice(y, y + len(line.ink)), slice(x, x + line.ink.shape[1])
            ink[window] |= line.ink
            if sample_bernoulli(0.15 / len(lines) ** 0.5):
                layer = np.zeros_like(line.ink)
                draw_decoration(layer, line)
                decorations[window] |= layer
            bands.append(np.append(line.boxes.min(0)[:2], line.boxes.max(0)[2:]) + (x, y) * 2)
        size = [max(1, round(side * em / EM)) for side in ink.shape[::-1]]
        scale = np.tile(np.divide(size, ink.shape[::-1]), 2)
        interpolation = cv2.INTER_AREA if em < EM else cv2.INTER_CUBIC
        return (
            cv2.resize(ink, size, interpolation=interpolation),
            cv2.resize(decorations, size, interpolation=interpolation)
            if decorations.any()
            else np.zeros(size[::-1], np.uint8),
            [(band * scale).astype(np.float32) for band in bands],
        )


def _sample_angle(is_photograph: bool) -> float:
    """Return degrees anticlockwise."""
    weights = [35, 45, 6, 14] if is_photograph else [80, 4, 9, 7]
    angles = [0, gauss(0, 7), random.choice([90, -90]), uniform(-180, 180)]
    return random.choices(angles, weights)[0]


def _stack_letters(font: FontAtlas, word: str) -> TypesetLine:
    """Set upright letters one below another, as on a vertical sign."""
    bitmaps = [font.glyphs[char].bitmap for char in "E" + word[:8] + "S" if char in font.glyphs]
    width, gap = max(bitmap.shape[1] for bitmap in bitmaps), randint(4, 18)
    cells = [
        np.pad(bitmap, ((0, gap), ((spare := width - bitmap.shape[1]) // 2, spare - spare // 2)))
        for bitmap in random.sample(bitmaps, len(bitmaps))
    ]
    ink = np.pad(np.vstack(cells)[:-gap], _PADDING)
    box = [_PADDING, _PADDING, ink.shape[1] - _PADDING, len(ink) - _PADDING]
    return TypesetLine(ink, word, np.array([box], np.float32), box[3])


def _fill_polygon(target: Image, points: NDArray[np.float64], value: float) -> None:
    """Fill the polygon `points` with anti-aliasing and sub-pixel precision."""
    supersampling = 4
    start = np.floor(points.min(axis=0)).clip(0, PAGE_SIDE).astype(int)
    end = np.ceil(points.max(axis=0)).clip(0, PAGE_SIDE).astype(int)
    if (end > start).all():
        fine = np.zeros((end - start)[::-1] * supersampling, np.uint8)
        cv2.fillPoly(fine, [((points - start) * supersampling).astype(np.int32)], value)
        window = target[start[1] : end[1], start[0] : end[0]]
        coarse = cv2.resize(fine, window.shape[::-1], interpolation=cv2.INTER_AREA)
        np.maximum(window, coarse, out=window)
