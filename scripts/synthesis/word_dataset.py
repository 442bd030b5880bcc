"""Labelled images of text in known faces, drawn by Pillow from the fonts' own files.

    python -m scripts.synthesis.word_dataset FONTS COLLECTION WORDS OUTPUT [--kind K] [--count N]

COLLECTION was built from the font files under FONTS, and WORDS is a word list such as Debian's
/usr/share/dict/american-english. OUTPUT gets the images and a labels.tsv with the columns file,
family, face id and text, which benchmarks/accuracy/identification.py reads.
"""

import argparse
import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from fontnet.api.collection import Collection
from fontnet.collection.protocol import GlyphSource
from fontnet.glyphs.codec import decode_shapes
from fontnet.network.distance.chamfer import chamfer_matrix

_MIN_LUMA_CONTRAST = 70
_VARIATION_RATE, _ALTERNATE_RATE = 0.6, 0.3
_MAX_WEIGHT_OFFSET = 50
_GENERIC_FIRST_WORDS = {"Edu", "IBM", "Libre", "M", "New", "Noto", "PT", "Roboto", "Source", "Zen"}
"""Words that begin the names of unrelated families."""
_SAME_GLYPH_DISTANCE = 0.05
"""A Chamfer distance of about a quarter of a pixel in 200."""


class Kind(NamedTuple):
    """How the images of one kind are drawn."""

    font_sizes: tuple[int, int] = (40, 96)
    word_counts: tuple[int, int] = (1, 1)
    max_length: int | None = None
    is_photographed: bool = True
    """Tilted, blurred and compressed."""
    has_perspective: bool = False
    is_respaced: bool = False
    """Tracked, and sometimes unkerned."""
    has_variants: bool = False
    """Some lines lie between a variable font's named instances, and some have one letter from
    another font, as an alternate form would be."""


KINDS = {
    "words": Kind(),
    "angled": Kind(has_perspective=True, is_respaced=True),
    "pairs": Kind(max_length=2),
    "letters": Kind(max_length=1),
    "headlines": Kind((24, 150), (1, 3), None, False, is_respaced=True, has_variants=True),
    "small": Kind((12, 20), (2, 6), None, False),
}


class Sample(NamedTuple):
    image: bytes
    face_id: int
    text: str


class WordDataset:
    """Draws families evenly, and then one of the family's faces."""

    def __init__(self, source: GlyphSource, font_directory: Path, word_list: Path) -> None:
        self._source = source
        self._paths = {path.name: path for path in sorted(font_directory.rglob("*.[ot]tf"))}
        self._words = [
            word.lower()
            for word in word_list.read_text("utf-8").split()
            if word.isascii() and word.isalpha() and 5 <= len(word) <= 9
        ]
        families = defaultdict(list)
        for face in source.faces.values():
            if source.file_names[face.id] in self._paths and face.id not in source.excluded_chars:
                # Noto's hundreds of families share a few Latin alphabets.
                is_noto = face.family.startswith("Noto ")
                families[" ".join(face.family.split()[:2]) if is_noto else face.family].append(
                    face.id
                )
        self._families = [sorted(families[name]) for name in sorted(families)]

    def generate_samples(self, kind: Kind, count: int, seed: int) -> Iterator[Sample]:
        rng = np.random.default_rng(seed)
        while count:
            face_id = int(rng.choice(self._families[rng.integers(len(self._families))]))
            word_count = rng.integers(*kind.word_counts, endpoint=True)
            text = " ".join(self._words[i] for i in rng.integers(len(self._words), size=word_count))
            text = str(rng.choice([text, text.capitalize(), text.upper()]))[: kind.max_length]
            ink, background = rng.integers(0, 256, (2, 3))
            chars = "".join(set(text) - {" "})
            if abs((ink - background) @ [0.3, 0.59, 0.11]) < _MIN_LUMA_CONTRAST:
                continue
            if len(self._source.read_face_glyphs(face_id, chars)) < len(chars):
                continue
            size = int(rng.integers(*kind.font_sizes, endpoint=True))
            is_varied = kind.has_variants and rng.random() < _VARIATION_RATE
            if font := self.load_font(face_id, size, rng if is_varied else None):
                fonts = [font] * len(text)
                if kind.has_variants and rng.random() < _ALTERNATE_RATE:
                    other_id = self._families[rng.integers(len(self._families))][0]
                    fonts[rng.integers(len(text))] = self.load_font(other_id, size) or font
                tracking = max(rng.uniform(-0.1, 0.15), 0) if kind.is_respaced else 0
                is_kerned = not kind.is_respaced or rng.random() > 0.3
                coverage = _draw_text(fonts, text, tracking, is_kerned, size)
                pixels = (background + coverage[..., None] * (ink - background)).astype(np.uint8)
                yield Sample(_encode_sample(rng, pixels, size, kind), face_id, text)
                count -= 1

    def load_font(
        self, face_id: int, size: int, rng: np.random.Generator | None = None
    ) -> ImageFont.FreeTypeFont | None:
        """Return the face at twice `size` pixels, or None if its instance cannot be found.

        With `rng`, a variable font gets a nearby weight and a random optical size.
        """
        path = self._paths[self._source.file_names[face_id]]
        font = ImageFont.truetype(path, 2 * size)
        with TTFont(path, lazy=True) as tables:
            if "fvar" not in tables:
                return font
            axes, style = tables["fvar"].axes, self._source.face(face_id).style
            for instance in tables["fvar"].instances:
                if tables["name"].getDebugName(instance.subfamilyNameID) == style:
                    values = {axis.axisTag: instance.coordinates[axis.axisTag] for axis in axes}
                    for axis in axes:
                        if rng and axis.axisTag == "wght":
                            values["wght"] += rng.uniform(-_MAX_WEIGHT_OFFSET, _MAX_WEIGHT_OFFSET)
                        if rng and axis.axisTag == "opsz":
                            values["opsz"] = rng.uniform(axis.minValue, axis.maxValue)
                    font.set_variation_by_axes([*values.values()])
                    return font
        return None


def _draw_text(
    fonts: list[ImageFont.FreeTypeFont], text: str, tracking: float, is_kerned: bool, size: int
) -> NDArray[np.float32]:
    """Return the coverage of `text`, given each character's font at twice `size` pixels.

    The ink has a margin of `size` pixels.
    """
    em, features = 2 * size, [] if is_kerned else ["-kern"]
    width = round(fonts[0].getlength(text) + em * (8 + len(text) * tracking))
    draw = ImageDraw.Draw(canvas := Image.new("L", (width, 6 * em)))
    if tracking or len(set(fonts)) > 1:
        x = 3.0 * em
        for index, (char, font) in enumerate(zip(text, fonts, strict=True)):
            draw.text((x, 3.5 * em), char, 255, font, "ls")
            pair_width = font.getlength(text[index : index + 2], features=[*features, "-liga"])
            x += pair_width - font.getlength(text[index + 1 : index + 2]) + tracking * em
    else:
        draw.text((3 * em, 3.5 * em), text, 255, fonts[0], "ls", features=features)
    left, top, right, bottom = canvas.getbbox() or (0, 0, em, em)
    cropped = canvas.crop((left - em, top - em, right + em, bottom + em))
    return np.asarray(np.asarray(cropped.reduce(2)) / 255, np.float32)


def _encode_sample(
    rng: np.random.Generator, pixels: NDArray[np.uint8], size: int, kind: Kind
) -> bytes:
    stream = io.BytesIO()
    if kind.is_photographed:
        photograph = Image.fromarray(_simulate_photograph(rng, pixels, size, kind))
        photograph.save(stream, "JPEG", quality=int(rng.integers(55, 91)))
    elif rng.random() < 0.5:
        Image.fromarray(pixels).save(stream, "JPEG", quality=int(rng.integers(80, 96)))
    else:
        Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def _simulate_photograph(
    rng: np.random.Generator, pixels: NDArray[np.uint8], size: int, kind: Kind
) -> NDArray[np.uint8]:
    """Tilt, crop and blur an image whose ink has a margin of `size` pixels."""
    box = np.array([[size, size], np.subtract(pixels.shape[1::-1], size)], float)
    angle = np.radians(rng.uniform(-4, 4)) * (kind.max_length != 1)
    yaw, pitch, shear = rng.uniform(-1, 1, 3) * (0.5, 0.25, 0.08) * kind.has_perspective
    cos, sin, depth = np.cos(angle), np.sin(angle), 2 * (np.ptp(box[:, 0]) + 1)
    rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    camera = np.array(
        [
            [np.cos(yaw), shear, 0],
            [0, np.cos(pitch), 0],
            [np.sin(yaw) / depth, np.sin(pitch) / depth, 1],
        ]
    )
    view = rotation @ camera @ np.column_stack([np.eye(3, 2), [*-box.mean(axis=0), 1]])
    corners = box.ravel()[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 1, 2)
    corners = cv2.perspectiveTransform(corners, view)[:, 0]
    low = corners.min(axis=0) - rng.uniform(0.1, 0.5, 2) * size
    high = corners.max(axis=0) + rng.uniform(0.1, 0.5, 2) * size
    view = np.column_stack([np.eye(3, 2), [*-low, 1]]) @ view
    warped = cv2.warpPerspective(
        pixels, view, (high - low).astype(int).tolist(), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    return np.asarray(cv2.GaussianBlur(warped, (0, 0), rng.uniform(0.4, 1.2)), np.uint8)


def are_sibling_families(first: str, second: str) -> bool:
    """Return whether two families share a name, as Funnel Sans and Funnel Display do."""
    first_words, second_words = first.split(), second.split()
    length = 2 if first_words[0] in _GENERIC_FIRST_WORDS else 1
    return first_words[:length] == second_words[:length]


def is_correct_face(source: GlyphSource, true_id: int, face_id: int, text: str) -> bool:
    """Return whether `face_id` is of the true face's family or a sibling, or draws `text` as the
    true face does."""
    if are_sibling_families(source.face(face_id).family, source.face(true_id).family):
        return True
    for char in dict.fromkeys(text.replace(" ", "")):
        glyphs = source.read_glyphs([true_id, face_id], char).values()
        shapes = [found[char].shape for found in glyphs if char in found]
        if len(shapes) < 2 or chamfer_matrix(decode_shapes(shapes))[0, 1] > _SAME_GLYPH_DISTANCE:
            return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("fonts", "collection", "words", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--kind", choices=KINDS, default="words")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    collection = Collection(arguments.collection)
    dataset = WordDataset(collection, arguments.fonts, arguments.words)
    samples = dataset.generate_samples(KINDS[arguments.kind], arguments.count, arguments.seed)
    arguments.output.mkdir(parents=True, exist_ok=True)
    with (arguments.output / "labels.tsv").open("w", encoding="utf-8", newline="") as labels:
        for number, (image, face_id, text) in enumerate(samples):
            name = f"{number:04}.{'png' if image.startswith(b'\x89PNG') else 'jpg'}"
            (arguments.output / name).write_bytes(image)
            row = name, collection.face(face_id).family, face_id, text
            csv.writer(labels, delimiter="\t", lineterminator="\n").writerow(row)


if __name__ == "__main__":
    main()
