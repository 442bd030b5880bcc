"""Training images for the Latin letter model: the bundled glyphs, as single letters and as words.

The words are an auxiliary task, which teaches the shared convolutions to ignore neighbours.
"""

import string
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet import Collection
from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import LETTERS_AND_DIGITS, SIZE, Bitmap, Face, Metrics, find_ink_slices
from fontnet.imaging.resample import resize_image
from fontnet.models.latin_recognizer import INPUT_HEIGHT, NonLetter, make_letter_input
from fontnet.strokes.bundled import load_bundled_templates
from scripts.data.download_packages import fetch_debian_package
from scripts.synthesis import augmentation, handwriting
from scripts.synthesis.augmentation import Image
from scripts.synthesis.box_targets import transform_boxes

INK_HEIGHT, MARGIN = 50, 20
"""Pixels, before an image is cropped and reduced."""
_THUMBNAIL_SIDE = 50
_MAX_FACES_PER_FAMILY = 3
_MIN_GLYPH_COUNT = 26
_SPACE_ADVANCE = 0.3
_HAN = "han"

type Font = dict[str, tuple[NDArray[np.uint8], Metrics]]


class TextSample(NamedTuple):
    image: Image
    text: str
    boxes: NDArray[np.floating]
    """Left, top, right and bottom of each character."""


def is_held_out(face: Face) -> bool:
    """Whether a face is excluded from training, so that calibration sees unfamiliar fonts."""
    return zlib.crc32(face.family.split()[0].lower().encode()) % 16 == 0


class LatinDataset:
    def __init__(self, work_directory: Path, seed: int, held_out: bool = False) -> None:
        self.rng = np.random.default_rng(seed)
        handwriting.seed_random(seed)
        package = fetch_debian_package("wamerican", work_directory)
        self._words_by_length = defaultdict(list)
        for word in (package / "usr/share/dict/american-english").read_text("utf-8").split():
            if word.isascii() and word.isalpha():
                self._words_by_length[len(word)].append(word.lower())
        templates = load_bundled_templates()
        self._strokes_by_label = defaultdict(list)
        for template in map(templates.get_template, range(len(templates.labels))):
            self._strokes_by_label[template.label if template.label.isascii() else _HAN].append(
                (handwriting.resample_strokes(template), np.array(template.components))
            )
        self._fonts = _load_fonts(held_out)

    def choose_item[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self.rng.integers(len(items)))]

    def sample_word(self, length: int) -> str:
        kind = self.rng.random()
        if kind < 0.1:
            return "".join(self.choose_item(string.digits) for _ in range(length))
        if kind < 0.17:
            return "".join(self.choose_item(LETTERS_AND_DIGITS) for _ in range(length))
        word = self.choose_item(self._words_by_length[length])
        if kind < 0.35:
            word = "".join(self.choose_item(string.ascii_lowercase) for _ in range(length))
        return str(self.choose_item([str.lower, str.upper, str.capitalize])(word))

    def typeset_text(self, text: str, focus_index: int | None = None) -> TextSample:
        """Draw plain ink, with the text or the character at `focus_index` about INK_HEIGHT high."""
        rng, font = self.rng, self.choose_item(self._fonts)
        while not set(text) <= {*font, " "}:
            font = self.choose_item(self._fonts)
        tracking = self.choose_item([0, 0, 0, rng.normal(0, 0.035), rng.exponential(0.1)])
        jitter, arc = (rng.normal(0, sigma) * (rng.random() < 0.1) for sigma in (0.05, 0.04))
        em_boxes, pen = [], 0.0
        for char in text:
            advance = _SPACE_ADVANCE
            if char != " ":
                left, bottom, right, top, advance = font[char][1]
                rise = rng.normal(0, abs(jitter)) + arc * (pen - len(text) / 4) ** 2
                em_boxes.append((pen + left, -top - rise, pen + right, -bottom - rise))
            pen += advance + tracking + rng.normal(0, 0.008)
        boxes, text = np.array(em_boxes), text.replace(" ", "")
        visible = boxes if focus_index is None else boxes[focus_index : focus_index + 1]
        origin = visible[:, :2].min(axis=0)
        extent = visible[:, 2:].max(axis=0) - origin
        stretch = np.array([np.exp(rng.normal(0.02, 0.13)), 1])
        scale = INK_HEIGHT / max(extent[1], extent[0] / (1.3 * len(visible))) * stretch
        boxes = (boxes - np.tile(origin, 2)) * np.tile(scale, 2) + MARGIN
        ink = np.zeros((extent * scale + 2 * MARGIN).astype(int)[::-1], np.float32)
        for char, box in zip(text, boxes.round().astype(int).tolist(), strict=True):
            _draw_glyph(ink, font[char][0], *box)
        return TextSample(ink, text, boxes)

    def warp_sample(self, sample: TextSample, angle_sigma: float, shear_sigma: float) -> TextSample:
        """Apply a random rotation, shear and perspective."""
        rng, (height, width) = self.rng, sample.image.shape
        angle = rng.normal(0, angle_sigma)
        foreshortening = rng.normal(0, 0.12 / width) * (rng.random() < 0.4)
        padding = int(abs(angle) * width / 2)
        homography = (
            np.array([[1, 0, width / 2], [0, 1, height / 2 + padding], [0, 0, 1]])
            @ [[1, rng.normal(0, shear_sigma) - angle, 0], [angle, 1, 0], [foreshortening, 0, 1]]
            @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
        )
        image = cv2.warpPerspective(sample.image, homography, (width, height + 2 * padding))
        boxes = transform_boxes(sample.boxes, homography)
        return TextSample(np.asarray(image), sample.text, boxes)

    def crop_and_degrade(
        self, sample: TextSample, margins: NDArray[np.floating], severity: float
    ) -> TextSample:
        """Crop to the boxes with left, top, right and bottom `margins`, and simulate a camera."""
        start = sample.boxes[:, :2].min(axis=0) - margins[:2]
        right, bottom = map(round, sample.boxes[:, 2:].max(axis=0) + margins[2:])
        height, width = sample.image.shape
        left, top = start.clip(0, (width - 4, height - 4)).astype(int)
        ink = sample.image[top : max(bottom, top + 4), left : max(right, left + 4)]
        scene = augmentation.composite_on_background(self.rng, ink) if severity > 0.5 else ink
        image = augmentation.simulate_camera(self.rng, scene, severity)
        scale = np.tile(np.divide(image.shape, ink.shape)[::-1], 2)
        return TextSample(image, sample.text, (sample.boxes - [left, top] * 2) * scale)

    def render_letter(self, label: str, is_photograph: bool) -> Image:
        """Draw a character of LETTERS_AND_DIGITS, or for the label "han" any Han character."""
        rng, uniform = self.rng, self.rng.uniform
        if label == _HAN or uniform() < 0.06:
            sample = self._write_by_hand(label)
        elif is_photograph and uniform() < 0.7:
            letters = string.ascii_uppercase if label.isupper() else string.ascii_lowercase
            neighbours = string.digits if label.isdigit() else letters
            sample = self.typeset_text(
                self.choose_item(neighbours) + label + self.choose_item(neighbours), 1
            )
            sample = sample._replace(boxes=sample.boxes[1:2])
        else:
            sample = self.typeset_text(label)
        plain_probability = 0.88 if is_photograph or label == _HAN else 0.7
        ink = augmentation.apply_display_style(rng, sample.image, plain_probability)
        if uniform() < (0.25 if is_photograph else 0.5):
            ink = augmentation.warp_elastically(rng, ink, uniform(0.5, 2.6), uniform(14, 30))
        angle_sigma, shear_sigma = (
            self.choose_item([0.01, 0.05, 0.14]),
            self.choose_item([0.01, 0.07, 0.18]),
        )
        sample = self.warp_sample(sample._replace(image=ink), angle_sigma, shear_sigma)
        if is_photograph or not sample.image.any():
            margins = rng.normal(3.5, 3.5, 4).clip(-3)
            margins += rng.exponential(5, 4) * (uniform(size=4) < 0.3)
            return self.crop_and_degrade(sample, margins, uniform(0.55, 1)).image
        ink = sample.image[find_ink_slices(sample.image >= 0.4 * sample.image.max())]
        if uniform() < 0.2:  # Glyph images are often stretched to a square.
            ink = resize_image(ink, INK_HEIGHT, INK_HEIGHT)
        elif uniform() < 0.035 and label != _HAN:
            ink = augmentation.place_on_badge(rng, ink)
        box = np.array([[0, 0, *ink.shape[::-1]]]) + MARGIN
        margins = np.full(4, self.choose_item([0, uniform(1, 7), 6, 6]))
        sample = TextSample(np.pad(ink, MARGIN), label, box)
        return self.crop_and_degrade(sample, margins, uniform(0, 0.5)).image

    def render_background(self, width: int) -> Image:
        """Draw a texture like blots, bricks or leaves, with no text."""
        samples = self.rng.standard_normal(self.rng.integers(2, [14, width // 2]), np.float32)
        interpolation = self.choose_item([cv2.INTER_NEAREST, cv2.INTER_CUBIC])
        noise = cv2.resize(samples, (width, INPUT_HEIGHT), interpolation=interpolation)
        ink = np.clip(noise * np.float32(self.rng.uniform(0.3, 4)), 0, 1)
        scene = augmentation.composite_on_background(self.rng, ink)
        return augmentation.simulate_camera(self.rng, scene, 0.7)

    def make_letter_batch(self, count: int) -> tuple[Image, NDArray[np.int64]]:
        """Return `count` inputs of the letter model, and their classes."""
        inputs, classes = [], list[int]()
        for kind in self.rng.random(count):
            label = self.choose_item(LETTERS_AND_DIGITS + string.ascii_uppercase)
            is_photograph = self.rng.random() < 0.45
            if kind < 0.015:
                image = self.render_background(INPUT_HEIGHT)
                classes.append(NonLetter.BACKGROUND)
            elif kind < 0.055:
                image = self.render_letter(_HAN, is_photograph and self.rng.random() < 0.5)
                classes.append(NonLetter.HAN)
            elif kind < 0.14:
                image = -self.render_letter(label, is_photograph)
                classes.append(NonLetter.INVERTED)
            else:
                image = self.render_letter(label, is_photograph)
                classes.append(LETTERS_AND_DIGITS.index(label))
            inputs.append(make_letter_input(image))
        return np.array(inputs), np.array(classes)

    def _write_by_hand(self, label: str) -> TextSample:
        speed = self.rng.uniform(0, 1 if label == _HAN else 0.3)
        strokes, components = self.choose_item(self._strokes_by_label[label])
        ink = handwriting.render_handwriting(strokes, components, speed, 1.1)
        ink = np.pad(resize_image(ink, 60, 60), 14)
        rows, columns = find_ink_slices(ink)
        box = columns.start, rows.start, columns.stop, rows.stop
        return TextSample(ink, label, np.array([box], float))


def _load_fonts(held_out: bool) -> list[Font]:
    collection, faces_by_family = Collection(), defaultdict(list)
    glyphs = {char: collection.read_char_glyphs(char) for char in LETTERS_AND_DIGITS}
    distinct = {(glyphs["a"].get(face), glyphs["R"].get(face)): face for face in collection.faces}
    for face in map(collection.face, sorted(distinct.values())):
        if is_held_out(face) == held_out:
            faces_by_family[face.family].append(face.id)
    fonts = []
    for face_ids in faces_by_family.values():
        for face_id in face_ids[:_MAX_FACES_PER_FAMILY]:
            excluded = collection.excluded_chars.get(face_id, "")
            legible = {
                char: by_face[face_id]
                for char, by_face in glyphs.items()
                if face_id in by_face and char not in excluded
            }
            if len(legible) >= _MIN_GLYPH_COUNT:
                bitmaps = decode_shapes([glyph.shape for glyph in legible.values()])
                font = {
                    char: (_make_thumbnail(bitmap), legible[char].metrics)
                    for char, bitmap in zip(legible, bitmaps, strict=True)
                }
                # A family of one face is likelier to be unlike the rest.
                fonts += [font] * (2 if len(face_ids) == 1 else 1)
    return fonts


def _make_thumbnail(bitmap: Bitmap) -> NDArray[np.uint8]:
    ink = bitmap[find_ink_slices(bitmap)].view(np.uint8) * np.uint8(255)
    return resize_image(ink, *(side * _THUMBNAIL_SIDE / SIZE for side in ink.shape[::-1]))


def _draw_glyph(
    ink: Image, thumbnail: NDArray[np.uint8], left: int, top: int, right: int, bottom: int
) -> None:
    window = ink[max(top, 0) : max(bottom, top + 1, 0), max(left, 0) : max(right, left + 1, 0)]
    if window.size and max(bottom - top, right - left) < 8 * INK_HEIGHT:
        glyph = resize_image(thumbnail, right - left, bottom - top)[max(-top, 0) :, max(-left, 0) :]
        np.maximum(window, glyph[: window.shape[0], : window.shape[1]] / 255, out=window)
