"""Random text, and glyph bitmaps to typeset it, from the archive of build_ocr_corpus."""

import io
import json
import multiprocessing
import random
import string
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from fontnet.models.ocr_format import ACCENTED_LETTERS, ALPHABET, SYMBOLS

EM = 64
"""Pixels per em of the glyph bitmaps."""
_VARIABLE_INSTANCE_COUNT = 4
_COMMON_FAMILY_WEIGHT = 150
"""The sampling weight of the family "common", in which any other family has a weight near 1."""
_TYPE_1_SIGNATURE = b"\x80\x01"
_CASE_PROBES = "aegr"
_MIN_UNICASE_CORRELATION = 0.72
_KERNED_PAIRS = frozenset(
    [left + right for left in "TVWYPF" for right in "Aacdegoqrsuy.,"]
    + [left + right for left in "AL" for right in "TVWYvwy’"]
)
_SUFFIXES = [*".,.,.,!?:;!?", "...", "’s", "'s", "®", "™", "*", "%"]
_BRACKETS = ["()", "()", "[]", '""', "“”", "‘’", "«»", "{}", "¿?", "¡!", "<>"]  # noqa: RUF001
_CONNECTORS = [*"--/.’'_@&+", " & ", " - ", " – ", " — ", " | ", " · ", " • ", " / "]
_NUMBER_PATTERNS = (
    *("0", "00", "000", "000", "0000", "0000", "00000", "200", "1900", "2010", "0.0", "00.00"),
    *("0,000", "00:00", "$00", "$0.99", "£00", "€00", "00%", "#0", "00/00/0000", "000-0000"),
    *("1-800-000", "(000)", "+00", "00°", "©2000", "00th", "0x0", "A0", "00A"),
)
"""Each 0 stands for a random digit."""


class GlyphImage(NamedTuple):
    bitmap: NDArray[np.uint8]
    left: int
    top: int
    """The bitmap's offset in pixels from the pen position on the baseline, with y down."""
    advance: float


class FontAtlas(NamedTuple):
    family: str
    glyphs: dict[str, GlyphImage]
    space_advance: float
    is_unicase: bool
    """Whether the lower-case code points hold capitals or small capitals."""


class TypesetLine(NamedTuple):
    ink: NDArray[np.uint8]
    text: str
    """As a reader would transcribe it."""
    boxes: NDArray[np.float32]
    """(len(text), 4): left, top, right and bottom in `ink`. A space's box spans its gap."""
    baseline: float


class TextCorpus:
    """Samples fonts and text with the `random` module's generator."""

    def __init__(self, path: Path, max_file_count: int | None = None) -> None:
        with zipfile.ZipFile(path) as archive:
            self._words: dict[str, list[str]] = json.loads(archive.read("words.json"))
            names = [name for name in archive.namelist() if name.startswith("fonts/")]
        names = random.Random(0).sample(names, max_file_count or len(names))
        with multiprocessing.get_context("fork").Pool() as pool:
            batches = [names[start : start + 20] for start in range(0, len(names), 20)]
            results = pool.map(partial(_render_files, path), batches, chunksize=1)
        self.fonts = [atlas for atlases in results for atlas in atlases]
        face_counts = Counter(atlas.family for atlas in self.fonts)
        # The hundreds of BRK (Ænigma) families are far more eccentric than text in use.
        weights = [
            _COMMON_FAMILY_WEIGHT / face_counts["common"]
            if atlas.family == "common"
            else face_counts[atlas.family] ** -0.3 * (0.3 if atlas.family.endswith("BRK") else 1)
            for atlas in self.fonts
        ]
        self._cumulative_weights = np.cumsum(weights).tolist()

    def sample_font(self) -> FontAtlas:
        return random.choices(self.fonts, cum_weights=self._cumulative_weights)[0]

    def sample_text(self, word_count: int) -> str:
        """Return words, numbers and punctuation in one language and one case style."""
        language = "en" if random.random() < 0.6 else random.choice([*self._words])
        set_case = random.choice([str.lower, str.upper, str.upper, str.capitalize, str.capitalize])
        text = ""
        for index in range(word_count):
            if index:
                text += random.choice(_CONNECTORS) if random.random() < 0.1 else " "
            text += self._sample_token(self._words[language], set_case)
            if index == 0 and set_case is str.capitalize and random.random() < 0.5:
                set_case = str.lower
        return text

    def _sample_token(self, words: list[str], set_case: Callable[[str], str]) -> str:
        kind, length = random.random(), random.randint(1, 8)
        if kind < 0.09:
            pattern = random.choice(_NUMBER_PATTERNS)
            return "".join(random.choice(string.digits) if c == "0" else c for c in pattern)
        if kind < 0.12:
            return "".join(random.choices(ALPHABET[1:], k=length))
        if kind < 0.13:
            return "".join(random.choices(SYMBOLS + string.digits, k=length))
        if kind < 0.145:  # Type specimens show runs of the alphabet.
            run = string.ascii_lowercase[random.randrange(24) :][: length + 2]
            return random.choice([run, run.upper(), "".join(c.upper() + c for c in run[:4])])
        if kind < 0.22:
            return set_case("".join(random.choices(string.ascii_lowercase, k=length)))
        word = words[int(len(words) * random.random() ** 3.5)]
        if random.random() < 0.2:
            index = random.randrange(len(word))
            word = word[:index] + random.choice(ACCENTED_LETTERS).lower() + word[index + 1 :]
        word, punctuation = set_case(word), random.random()
        if punctuation < 0.025:
            return word.join(random.choice(_BRACKETS))
        return word + random.choice(_SUFFIXES) if punctuation < 0.16 else word


def typeset_text(font: FontAtlas, text: str, tracking: float, padding: int) -> TypesetLine:
    """Draw the characters of `text` that `font` has, `tracking` ems apart, with random jitter."""
    text = " ".join("".join(c for c in text if c in font.glyphs or c == " ").split()) or "A"
    baseline_jitter = 0.05 * EM * (random.random() < 0.04)
    has_large_initials = text.isupper() and random.random() < 0.08
    pen, placed = 0.0, []
    for index, char in enumerate(text):
        if char == " ":
            pen += max(font.space_advance, 0.2 * EM) * random.uniform(0.9, 1.3)
            pen += 1.6 * max(tracking, 0) * EM
            continue
        glyph = font.glyphs[char]
        if has_large_initials and text[index - 1 : index].strip() == "":
            bitmap = np.asarray(cv2.resize(glyph.bitmap, None, fx=1.3, fy=1.3), np.uint8)
            glyph = GlyphImage(bitmap, glyph.left, round(1.3 * glyph.top), 1.3 * glyph.advance)
        if index and text[index - 1 : index + 1] in _KERNED_PAIRS:
            pen -= random.uniform(0, 0.09) * EM
        x, y = round(pen + glyph.left), round(glyph.top + random.gauss(0, baseline_jitter))
        placed.append((x, y, x + glyph.bitmap.shape[1], y + len(glyph.bitmap), glyph.bitmap))
        pen += glyph.advance + (tracking + random.gauss(0, 0.006)) * EM
    corners = np.array([item[:4] for item in placed])
    origin = corners[:, :2].min(axis=0) - padding
    corners -= np.tile(origin, 2)
    ink = np.zeros(corners[:, :1:-1].max(axis=0) + padding, np.uint8)
    for (left, top, right, bottom), item in zip(corners.tolist(), placed, strict=True):
        window = ink[top:bottom, left:right]
        np.maximum(window, item[4], out=window)
    boxes = np.zeros((len(text), 4), np.float32)
    is_space = np.array([char == " " for char in text])
    boxes[~is_space] = corners
    for index in np.flatnonzero(is_space).tolist():
        boxes[index] = boxes[index - 1, 2], boxes[index - 1, 1], *boxes[index + 1, [0, 3]]
    if font.is_unicase:
        text = "".join(c.upper() if c.upper() in font.glyphs else c for c in text)
    return TypesetLine(ink, text, boxes, -float(origin[1]))


def _render_files(path: Path, names: list[str]) -> list[FontAtlas]:
    atlases = []
    with zipfile.ZipFile(path) as archive:
        for name in names:
            try:
                atlases += _render_file(name.split("/")[1], archive.read(name))
            except Exception as error:  # FreeType and fontTools raise many types.
                print(f"skipped {name}: {error}")
    return atlases


def _render_file(family: str, data: bytes) -> list[FontAtlas]:
    chars, axes = [*ALPHABET[1:]], list[Any]()
    if not data.startswith(_TYPE_1_SIGNATURE):  # A Type 1 font draws nothing for a missing glyph.
        tables = TTFont(io.BytesIO(data), lazy=True)
        code_points = tables.getBestCmap() or {}
        chars = [char for char in chars if ord(char) in code_points]
        axes = tables["fvar"].axes if "fvar" in tables else []
    font = ImageFont.truetype(io.BytesIO(data), EM, layout_engine=ImageFont.Layout.BASIC)
    rng, atlases = random.Random(family), []
    for index in range(_VARIABLE_INSTANCE_COUNT if axes else 1):
        if axes:
            weight = min(1, max(0, (index + rng.uniform(-0.4, 1.4)) / _VARIABLE_INSTANCE_COUNT))
            fractions = {"wght": weight, "wdth": rng.random(), "opsz": rng.random()}
            font.set_variation_by_axes(
                [
                    axis.minValue + fractions[axis.axisTag] * (axis.maxValue - axis.minValue)
                    if axis.axisTag in fractions
                    else axis.defaultValue
                    for axis in axes
                ]
            )
        glyphs = {char: glyph for char in chars if (glyph := _render_glyph(font, char))}
        if set(string.ascii_letters) <= set(glyphs) and len(glyphs["H"].bitmap) > EM / 4:
            atlases.append(FontAtlas(family, glyphs, font.getlength(" "), _is_unicase(glyphs)))
    return atlases


def _render_glyph(font: ImageFont.FreeTypeFont, char: str) -> GlyphImage | None:
    canvas = Image.new("L", (3 * EM, 3 * EM))
    ImageDraw.Draw(canvas).text((EM, 2 * EM), char, 255, font, anchor="ls")
    if not (box := canvas.getbbox()):
        return None
    bitmap = np.asarray(canvas.crop(box))
    return GlyphImage(bitmap, box[0] - EM, box[1] - 2 * EM, font.getlength(char))


def _is_unicase(glyphs: dict[str, GlyphImage]) -> bool:
    def make_thumbnail(char: str) -> NDArray[np.float64]:
        thumbnail = cv2.resize(glyphs[char].bitmap, (7, 9), interpolation=cv2.INTER_AREA)
        return thumbnail.ravel() + np.linspace(0, 1, thumbnail.size)

    correlations = [
        np.corrcoef(make_thumbnail(char), make_thumbnail(char.upper()))[0, 1]
        for char in _CASE_PROBES
    ]
    return bool(np.mean(correlations) > _MIN_UNICASE_CORRELATION)
