"""Glyphs and faces, as they are stored once a font or an image has been read.

A glyph is its ink, scaled until the longer side is SIZE pixels and centred in a SIZE × SIZE
bitmap, together with the metrics that map that bitmap back to the em square. The functions at
the end of this module are the only implementation of that geometry.
"""

import hashlib
import html
import string
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote_plus

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.style_names import (
    BOLD_WEIGHT,
    NORMAL_WIDTH,
    REGULAR_WEIGHT,
    parse_weight,
    parse_width,
)
lazy from fontnet.glyphs.codec import decode_shape, format_shape_path

SIZE = 200
_MAX_UPRIGHT_DEGREES = 4
LETTERS_AND_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits
DEFAULT_SPACE_ADVANCE = 0.25
type Bitmap = NDArray[np.bool_]
"""SIZE × SIZE, rows from the top, True for ink."""

# How far a measured trait must be from a declared default to replace it.
_WEIGHT_TOLERANCE, _WIDTH_TOLERANCE, _SLANT_TOLERANCE = 150, 18, 4
# How far a declared weight may be from the weight in the style name before the name replaces it.
_NAMED_WEIGHT_TOLERANCE = 100
_MEDIUM_WEIGHT = 500
_MIN_INK_EMS = 1e-4
_GENERIC_CSS_FAMILIES = {
    "serif": "serif",
    "slab": "serif",
    "script": "cursive",
    "monospace": "monospace",
}


class Metrics(NamedTuple):
    """The ink's bounding box and the advance, in ems from the glyph's origin, y upwards."""

    left: float
    bottom: float
    right: float
    top: float
    advance: float


class Glyph(NamedTuple):
    """One character of one face. `np.asarray(glyph)` is its SIZE × SIZE boolean bitmap."""

    shape: bytes
    """The bitmap, encoded by `fontnet.glyphs.codec`."""
    metrics: Metrics

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Glyph cannot be converted with copy=False: it must be decoded")
        return np.asarray(decode_shape(self.shape), dtype)

    def __repr__(self) -> str:
        left, bottom, right, top, advance = self.metrics
        return f"<Glyph {right - left:.2f} × {top - bottom:.2f} em, advance {advance:.2f}>"

    def _repr_svg_(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}" width="100"'
            f' height="100"><path fill="currentColor" d="{format_shape_path(self.shape)}"/></svg>'
        )


class Traits(NamedTuple):
    """Weight and width on CSS's scales, and slant in degrees to the right. None is unknown."""

    weight: float | None = None
    width: float | None = None
    slant: float | None = None
    monospace: bool | None = None

    @property
    def is_slanted(self) -> bool:
        return abs(self.slant or 0) > _MAX_UPRIGHT_DEGREES


class Kerning(NamedTuple):
    """The kerning of every ordered pair of `chars`."""

    chars: str = ""
    ems: NDArray[np.float64] = np.zeros((0, 0))
    """`ems[i, j]` is added to the advance of `chars[i]` when `chars[j]` follows it."""

    def get_adjustment(self, first: str, second: str) -> float:
        """Return the kerning between two characters in ems, or 0 if either is not listed."""
        row, column = self.chars.find(first), self.chars.find(second)
        return float(self.ems[row, column]) if min(row, column) >= 0 else 0.0


@dataclass(frozen=True, slots=True, repr=False)
class Face:
    """One style of one font family."""

    id: int
    family: str
    style: str
    version: str = ""
    declared: Traits = field(default_factory=Traits)
    measured: Traits = field(default_factory=Traits)
    space_advance: float = DEFAULT_SPACE_ADVANCE
    """In ems."""
    licence: str = ""
    """A short name such as "OFL-1.1", or empty when the terms are not recognised."""
    terms: str = ""
    """The licence in the font's own words."""
    credit: str = ""
    url: str = ""
    content_digest: bytes = b""
    """A hash of every outline, advance and mapped character. Empty if unknown."""
    glyph_count: int = 0
    """The number of glyphs in the font file, or 0 if unknown."""
    fs_type: int = 0
    """The embedding restrictions of the font's OS/2 table."""
    coverage: Coverage | None = None
    """The characters that the font file maps, whether or not they are stored. None if unknown."""
    designer: str = ""
    category: str = ""
    """As its catalog declares it, such as "sans" or "script". Empty if undeclared."""
    tags: tuple[str, ...] = ()
    google_fonts_family: str = ""
    """The family's name on Google Fonts, or empty if it is not known to be there."""
    borrows_letters: bool = False
    """Whether this is an icon or mathematics font whose letters come from another font."""
    alias_ids: tuple[int, ...] = ()
    """Other ids that resolve to this face, such as those of its clones."""
    qualifier: str = field(default="", compare=False)
    """What distinguishes this face from others of the same name in its collection."""

    @property
    def name(self) -> str:
        family_has_style = self.family.endswith((f" {self.style}", f"-{self.style}"))
        name = self.family if family_has_style else f"{self.family} {self.style}".strip()
        return f"{name} ({self.qualifier})" if self.qualifier else name

    @property
    def traits(self) -> Traits:
        """The declared traits, corrected by the style name and the measured traits.

        Font editors fill in regular, normal and upright by default, so those values give way to
        a measurement that is far from them.
        """
        declared, measured = self.declared, self.measured
        weight, width = self._resolve_weight(), declared.width
        if width in (None, NORMAL_WIDTH):
            width = parse_width(self.style) or width
        return Traits(
            _reconcile_trait(weight, measured.weight, REGULAR_WEIGHT, _WEIGHT_TOLERANCE),
            _reconcile_trait(width, measured.width, NORMAL_WIDTH, _WIDTH_TOLERANCE),
            _reconcile_trait(declared.slant, measured.slant, 0, _SLANT_TOLERANCE),
            declared.monospace if measured.monospace is None else measured.monospace,
        )

    def _resolve_weight(self) -> float | None:
        """Return the declared weight, or the one in the name if the two conflict."""
        declared, named = self.declared.weight, parse_weight(self.style)
        # Type 1 fonts call their regular weight Medium, and put the real one in the family name.
        if named in (None, REGULAR_WEIGHT, _MEDIUM_WEIGHT):
            named = BOLD_WEIGHT if parse_weight(self.family) == BOLD_WEIGHT else None
        if named is None:
            return declared
        if declared is None or declared in (REGULAR_WEIGHT, _MEDIUM_WEIGHT):
            return named
        return named if abs(declared - named) > _NAMED_WEIGHT_TOLERANCE else declared

    @property
    def google_fonts_url(self) -> str:
        """The family's page on Google Fonts, or empty."""
        family = quote_plus(self.google_fonts_family)
        return f"https://fonts.google.com/specimen/{family}" if family else ""

    @property
    def google_fonts_css(self) -> str:
        """CSS that loads the family from Google Fonts in this weight and slant, or empty."""
        if not self.google_fonts_family:
            return ""
        is_italic = "italic" in self.style.lower()
        weight = min(max(int(parse_weight(self.style) or REGULAR_WEIGHT) // 100 * 100, 100), 900)
        # The first version of the API falls back to another style where the second returns 400.
        query = f"{quote_plus(self.google_fonts_family)}:{weight}{'i' * is_italic}"
        family = "".join(c for c in self.google_fonts_family if c.isalnum() or c in " -")
        generic_family = _GENERIC_CSS_FAMILIES.get(self.category, "sans-serif")
        return (
            f'@import url("https://fonts.googleapis.com/css?family={query}&display=swap");\n\n'
            f'body {{\n  font-family: "{family}", {generic_family};\n  font-weight: {weight};\n'
            f"  font-style: {'italic' if is_italic else 'normal'};\n}}\n"
        )

    def __repr__(self) -> str:
        return f"<Face {self.name!r} id={self.id}>"

    def _repr_html_(self) -> str:
        fields = {
            "id": self.id,
            "family": self.family,
            "style": self.style,
            **self.traits._asdict(),
            "version": self.version,
            "characters": self.coverage and f"{len(self.coverage):,}",
            "designer": self.designer,
            "licence": self.licence,
            "url": self.google_fonts_url or self.url,
        }
        rows = "".join(
            f"<tr><th>{label}</th><td>{html.escape(str(value))}</td></tr>"
            for label, value in fields.items()
            if value not in (None, "")
        )
        return f"<table><caption>{html.escape(self.name)}</caption>{rows}</table>"


def _reconcile_trait(
    declared: float | None, measured: float | None, default: float, tolerance: float
) -> float | None:
    if declared is None:
        return measured
    if declared == default and measured is not None and abs(measured - declared) > tolerance:
        return measured
    return declared


@dataclass(slots=True)
class ParsedFace:
    """A face with the glyphs that were read for it from one source."""

    face: Face
    glyphs: dict[str, Glyph]
    kerning: Kerning = field(default_factory=Kerning)
    exclusion_reasons: dict[str, str] = field(default_factory=dict)
    """For each character whose glyph is illegible, why it is excluded."""
    font_index: int = 0
    """The face's index in a file that holds several fonts."""
    coordinates: tuple[float, ...] = ()
    """The design coordinates of a variable font's instance, in the order of its axes."""


class FontFile(NamedTuple):
    """A font file's bytes, in any container, and which of its faces is meant."""

    data: bytes
    font_index: int = 0
    coordinates: tuple[float, ...] = ()
    metrics_data: bytes = b""
    """The AFM or PFM file of a Type 1 font."""

    def __repr__(self) -> str:
        return f"<FontFile of {len(self.data):,} bytes, font_index={self.font_index}>"


def compute_face_id(*identity: object) -> int:
    """Hash `identity` to at most 15 digits, which JavaScript and spreadsheets hold exactly."""
    text = "\0".join(map(str, identity)).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.sha256(text).digest()[:8], "big") >> 15


def compute_variant_id(face: Face) -> int:
    """Return the id to store `face` under when a face with other contents already has its id."""
    return compute_face_id(face.id, face.content_digest.hex())


def compute_fitted_size(width: float, height: float) -> tuple[int, int]:
    """Return a box's (width, height) in pixels once its longer side is scaled to SIZE."""
    scale = SIZE / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def compute_centring_offset[Size: (int, NDArray[Any])](size: Size) -> Size:
    """Return the index of the first pixel of centred ink that is `size` pixels long."""
    offset: Size = (SIZE - size) // 2
    return offset


def centre_ink(ink: NDArray[np.bool_]) -> Bitmap:
    """Return a bitmap with `ink`, which is at most SIZE × SIZE, in its centre."""
    height, width = ink.shape
    top, left = compute_centring_offset(height), compute_centring_offset(width)
    bitmap = np.zeros((SIZE, SIZE), np.bool_)
    bitmap[top : top + height, left : left + width] = ink
    return bitmap


def compute_ink_boxes(metrics: Metrics | NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Locate the ink of glyphs in their bitmaps.

    Parameters
    ----------
    metrics : (..., 4 or more) float array
        Left, bottom, right and top, in ems.

    Returns
    -------
    offsets, sizes : (..., 2) arrays with the dtype of `metrics`
        The ink's top left corner and its size, as (x, y) in whole pixels.
    """
    ems = _compute_ink_ems(np.asarray(metrics))
    sizes = (SIZE * ems / ems.max(axis=-1, keepdims=True)).round().clip(1)
    return compute_centring_offset(sizes), sizes


def compute_bitmap_to_em(metrics: Metrics | NDArray[Any]) -> NDArray[np.float64]:
    """Return the (..., 2, 3) affine transforms from bitmap pixels, y downwards, to ems, y upwards.

    `metrics` is as for `compute_ink_boxes`.
    """
    metrics = np.asarray(metrics, np.float64)
    offsets, sizes = compute_ink_boxes(metrics)
    scales = _compute_ink_ems(metrics) / sizes * (1, -1)
    translations = metrics[..., [0, 3]] - offsets * scales
    return np.concatenate([scales[..., None] * np.eye(2), translations[..., None]], axis=-1)


def _compute_ink_ems(metrics: NDArray[Any]) -> NDArray[Any]:
    ems: NDArray[Any] = (metrics[..., 2:4] - metrics[..., :2]).clip(_MIN_INK_EMS)
    return ems


def find_ink_slices(ink: NDArray[np.generic]) -> tuple[slice, slice]:
    """Return the rows and columns that bound the non-zero pixels, of which there must be one."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
