"""Parsing a source's bytes as a font or as a glyph image."""

import hashlib
import re
import sys
from collections.abc import Callable, Hashable, Mapping
from typing import Protocol

from fontnet.collection.records import ParsedSource, Source, decode_file_name
from fontnet.core.errors import FontnetError
from fontnet.fonts.formats import FONT_SUFFIXES, NotAFontError
from fontnet.glyphs.model import (
    Face,
    Glyph,
    Metrics,
    ParsedFace,
    compute_face_id,
    find_ink_slices,
)
lazy from fontnet.fonts.reader import read_font
lazy from fontnet.glyphs.codec import encode_shape
lazy from fontnet.glyphs.traits import measure_traits
lazy from fontnet.imaging import decode
lazy from fontnet.imaging.binarize import extract_dark_ink
lazy from fontnet.imaging.normalize import normalize_coverage

# An image has no metrics, so it is given those of a capital letter, in ems.
_IMAGE_SIZE, _IMAGE_SIDE_BEARING = 0.7, 0.05
_SURROGATES = range(0xD800, 0xE000)


class LegibilityFilter(Hashable, Protocol):
    """Decides which glyphs are illegible. It must be picklable, and hashable by value."""

    @property
    def name(self) -> str:
        """Stored with each source. When it changes, the sources are read again."""

    @property
    def probe_chars(self) -> str:
        """The characters that it examines, whether or not they are being built."""

    def __call__(self, glyphs: Mapping[str, Glyph]) -> dict[str, str]:
        """Return the reason for excluding each illegible glyph, by character."""


def parse_source(
    source: Source,
    data: bytes,
    chars: str,
    *,
    metrics_data: bytes = b"",
    extra_kerning_chars: str = "",
    image_char: str = "",
    on_face: Callable[[ParsedFace, bool], None] = lambda parsed_face, is_image: None,
) -> ParsedSource:
    """Parse a font or a glyph image. A failure is returned in `error`, not raised.

    Parameters
    ----------
    source
        Gives the file's name, and the directory that may name an image's character.
    data
        The file's bytes.
    chars
        The characters to read from a font.
    metrics_data
        A Type 1 font's AFM or PFM file.
    extra_kerning_chars
        Further characters to include in the kerning table.
    image_char
        The character of an image whose directory names none.
    on_face
        Called with each face as soon as it is read, and whether it is an image's.
    """
    suffix, sha256 = source.inner_path.suffix.lower(), hashlib.sha256(data).digest()
    errors: list[str] = []
    faces: list[ParsedFace] = []
    try:
        for parsed_face in read_font(
            data,
            chars,
            decode_file_name(source.inner_path.stem),
            metrics_data=metrics_data,
            extra_kerning_chars=extra_kerning_chars,
            on_error=errors.append,
        ):
            on_face(parsed_face, False)
            faces.append(parsed_face)
    except NotAFontError as error:
        if suffix in FONT_SUFFIXES:
            return ParsedSource(source, error=str(error))
    except FontnetError as error:
        return ParsedSource(source, error=str(error))
    else:
        parsed = ParsedSource(source, sha256, tuple(faces), errors[0] if errors else "")
        return parsed._replace(faces=()) if errors and not parsed.has_glyphs else parsed

    if not source.may_be_image:
        return ParsedSource(source)
    try:
        parsed_face = _parse_image(source, data, image_char)
    except decode.NotAnImageError as error:
        if decode.is_image_suffix(suffix):
            return ParsedSource(source, error=str(error))
        return ParsedSource(source, error="" if source.depth else "not a font, an image or a zip")
    except FontnetError as error:
        return ParsedSource(source, error=str(error))
    on_face(parsed_face, True)
    return ParsedSource(source, sha256, (parsed_face,), is_image=True)


def _parse_image(source: Source, data: bytes, image_char: str) -> ParsedFace:
    pixels = decode.decode_image(data)
    directory_char = _parse_directory_char(decode_file_name(source.inner_path.parent.name))
    # Only a subdirectory overrides `image_char`: the directory that the user gave has any name.
    char = (directory_char or image_char) if source.depth > 1 else (image_char or directory_char)
    if not char:
        raise FontnetError(
            "which character is this image of? Put it in a directory named like A or U+0041,"
            " or build with a single character"
        )
    bitmap = normalize_coverage(extract_dark_ink(pixels))
    ink_shape = bitmap[find_ink_slices(bitmap)].shape
    height, width = (_IMAGE_SIZE * side / max(ink_shape) for side in ink_shape)
    bearing = _IMAGE_SIDE_BEARING
    metrics = Metrics(bearing, 0.0, bearing + width, height, 2 * bearing + width)
    stem = decode_file_name(source.inner_path.stem)
    glyphs = {char: Glyph(encode_shape(bitmap), metrics)}
    measured = measure_traits(glyphs, has_advances=False)
    face = Face(compute_face_id("image", stem), stem, "", measured=measured)
    return ParsedFace(face, glyphs)


def _parse_directory_char(name: str) -> str:
    """Return the character that a directory called "A" or "U+0041" stands for, or else ""."""
    if match := re.fullmatch(r"U\+([0-9A-F]{4,6})", name, re.IGNORECASE):
        code_point = int(match[1], 16)
        is_valid = code_point <= sys.maxunicode and code_point not in _SURROGATES
        return chr(code_point) if is_valid else ""
    return name if len(name) == 1 else ""
