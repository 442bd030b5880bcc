"""Any text set in any face of a collection, as outlines."""

import math
import threading
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from cachetools import LRUCache, cached

from fontnet.collection.protocol import GlyphSource
from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_PARAGRAPH_LENGTH
from fontnet.core.markup import escape_markup
from fontnet.glyphs.coverage import needs_glyph
from fontnet.glyphs.model import Face, Glyph
from fontnet.glyphs.outlines import UNITS_PER_EM, Outline, trace_outline
from fontnet.glyphs.paragraphs import Line, lay_out_text
from fontnet.glyphs.typesetting import SimpleShaper
lazy from fontnet.fonts.shaping import ShapingFont

_FONT_CACHE_BYTES = 256 * 10**6
_OPEN_FONT_OVERHEAD_BYTES = 10**6
_CACHED_OUTLINE_COUNT = 20_000
_MIN_LINE_HEIGHT, _MAX_LINE_HEIGHT = 1.35, 2.5
_MISSING_GLYPH = Outline("M80 0V-680H520V0ZM110 -30H490V-650H110Z", (80, -680, 520, 0))
# In units of 1/1000 em.
_SVG_MARGIN, _NOTE_SIZE = 150, 260


@dataclass(frozen=True, repr=False)
class Specimen:
    """A text in one face. Coordinates are in 1/1000 em from the first baseline, y downwards."""

    id: int
    name: str
    outlines: list[str]
    """SVG path data, to be filled by the non-zero rule."""
    glyphs: list[tuple[int, int, int]]
    """Each glyph's index in `outlines`, and the x and y of its origin."""
    box: tuple[int, int, int, int]
    """The left, top, right and bottom of the ink, extended to the lines' baselines and ends."""
    rtl: bool
    """Whether the first line runs from right to left."""
    lacks: str
    """The characters that the font has no glyph for. Each is drawn as a hollow box."""
    not_stored: str
    """The characters, also drawn as boxes, that the font has or may have, but for which there is
    neither a stored glyph nor a font file."""

    def describe_missing(self) -> str:
        """Return a sentence for each kind of missing character, or "" if there is none."""
        notes = (
            self.lacks and f"The font lacks {' '.join(self.lacks)}.",
            self.not_stored and f"The collection does not store {' '.join(self.not_stored)}.",
        )
        return " ".join(filter(None, notes))

    def to_svg(self, font_size: float = 48) -> str:
        """Return an SVG file at `font_size` pixels per em, with a note of what is missing."""
        left, top, right, bottom = self.box
        elements = [
            f'<path transform="translate({x} {y})" d="{self.outlines[index]}"/>'
            for index, x, y in self.glyphs
        ]
        if note := self.describe_missing():
            bottom += 2 * _NOTE_SIZE
            right = max(right, left + len(note) * _NOTE_SIZE * 3 // 5)
            elements.append(
                f'<text x="{left}" y="{bottom}" font-family="sans-serif" font-size="{_NOTE_SIZE}">'
                f"{escape_markup(note)}</text>"
            )
        width, height = right - left + 2 * _SVG_MARGIN, bottom - top + 2 * _SVG_MARGIN
        scale = font_size / UNITS_PER_EM
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" fill="currentColor"'
            f' viewBox="{left - _SVG_MARGIN} {top - _SVG_MARGIN} {width} {height}"'
            f' width="{width * scale:.0f}" height="{height * scale:.0f}">'
            f"<title>{escape_markup(self.name)}</title>{''.join(elements)}</svg>"
        )

    def __repr__(self) -> str:
        return f"<Specimen of {self.name!r}, {len(self.glyphs)} glyphs>"

    def _repr_svg_(self) -> str:
        return self.to_svg()


class Typesetter:
    """Sets text in the faces of `source`, caching open fonts and outlines. Thread-safe.

    A face whose font file is available is shaped from it. Any other is set from its stored glyphs.
    """

    def __init__(self, source: GlyphSource) -> None:
        self._source = source
        self._lock = threading.Lock()
        self._fonts: LRUCache[int, tuple[ShapingFont, int]] = LRUCache(
            _FONT_CACHE_BYTES, lambda entry: entry[1]
        )
        outline_cache: LRUCache[Hashable, Outline] = LRUCache(_CACHED_OUTLINE_COUNT)
        self._trace_outline = cached(outline_cache, lock=self._lock)(trace_outline)

    def typeset_face(self, face_id: int, text: str, width: float | None = None) -> Specimen:
        """Set `text` in one face, wrapped to `width` ems if that is given."""
        return self.typeset_faces([face_id], text, width)[0]

    def typeset_faces(
        self, face_ids: Sequence[int], text: str, width: float | None = None
    ) -> list[Specimen]:
        """Set `text` in each face, wrapped to `width` ems if that is given."""
        if len(text) > MAX_PARAGRAPH_LENGTH:
            raise TooLargeError(f"the text is longer than {MAX_PARAGRAPH_LENGTH} characters")
        if width is not None and not 0 < width < math.inf:
            raise FontnetError(f"width must be a positive number of ems, got {width}")
        text = unicodedata.normalize("NFC", text)
        faces = [self._source.face(face_id) for face_id in face_ids]
        fonts = {face.id: self._open_font(face.id) for face in faces}
        stored_chars = "".join(set(text).intersection(self._source.chars))
        stored_ids = [face_id for face_id, font in fonts.items() if not font]
        glyphs = self._source.read_glyphs(stored_ids, stored_chars) if stored_ids else {}
        specimens = []
        for face in faces:
            if font := fonts[face.id]:
                lines, lacks = font.lay_out_lines(text, width)
                line_height = min(max(font.line_height, _MIN_LINE_HEIGHT), _MAX_LINE_HEIGHT)
                specimen = _build_specimen(
                    face, lines, font.get_outline, line_height, width, lacks, ""
                )
            else:
                specimen = self._typeset_stored(face, glyphs[face.id], text, width)
            specimens.append(specimen)
        return specimens

    def _open_font(self, face_id: int) -> ShapingFont | None:
        """Return the face's font. Failures are not cached, since a missing file may come back."""
        with self._lock:
            if entry := self._fonts.get(face_id):
                return entry[0]
        if not (font_file := self._source.read_font_file(face_id)):
            return None
        font = ShapingFont(font_file)
        size = min(len(font_file.data) + _OPEN_FONT_OVERHEAD_BYTES, _FONT_CACHE_BYTES)
        with self._lock:
            self._fonts[face_id] = font, size
        return font

    def _typeset_stored(
        self, face: Face, glyphs: dict[str, Glyph], text: str, width: float | None
    ) -> Specimen:
        def get_outline(key: Hashable) -> Outline | None:
            glyph = glyphs.get(str(key))
            return self._trace_outline(glyph) if glyph else None

        advances = {char: glyph.metrics.advance for char, glyph in glyphs.items()}
        shaper = SimpleShaper(advances, self._source.read_kerning(face.id), face.space_advance)
        missing = "".join(c for c in dict.fromkeys(text) if c not in glyphs and needs_glyph(c))
        lacks = "" if face.coverage is None else "".join(map(face.coverage.find_missing, missing))
        not_stored = "".join(char for char in missing if char not in lacks)
        lines = lay_out_text(text, shaper, width)
        return _build_specimen(face, lines, get_outline, _MIN_LINE_HEIGHT, width, lacks, not_stored)


def _build_specimen(
    face: Face,
    lines: list[Line],
    get_outline: Callable[[Hashable], Outline | None],
    line_height: float,
    width: float | None,
    lacks: str,
    not_stored: str,
) -> Specimen:
    """Stack `lines`, aligning those that run from right to left at the right edge."""
    line_width = max(line.width for line in lines)
    if width and any(line.is_rtl for line in lines):
        line_width = max(line_width, width)
    keys = dict.fromkeys(key for line in lines for key, _, _ in line.glyphs)
    outlines = {key: _MISSING_GLYPH if key is None else get_outline(key) for key in keys}
    drawn = {key: outline for key, outline in outlines.items() if outline}
    indices = {key: index for index, key in enumerate(drawn)}
    glyphs = []
    left = top = 0.0
    right, bottom = line_width * UNITS_PER_EM, (len(lines) - 1) * line_height * UNITS_PER_EM
    for line_index, line in enumerate(lines):
        indent = line_width - line.width if line.is_rtl else 0
        for key, glyph_x, glyph_y in line.glyphs:
            if key in drawn:
                x = round((indent + glyph_x) * UNITS_PER_EM)
                y = round((line_index * line_height - glyph_y) * UNITS_PER_EM)
                glyphs.append((indices[key], x, y))
                box = drawn[key].box
                left, top = min(left, x + box[0]), min(top, y + box[1])
                right, bottom = max(right, x + box[2]), max(bottom, y + box[3])
    return Specimen(
        face.id,
        face.name,
        [outline.path for outline in drawn.values()],
        glyphs,
        (math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)),
        lines[0].is_rtl,
        lacks,
        not_stored,
    )
