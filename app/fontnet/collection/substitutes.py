"""Free fonts that are known substitutes for well-known commercial ones."""

from typing import NamedTuple

from fontnet.collection.protocol import GlyphSource
from fontnet.collection.query import SearchIndex, fold_name

_MIN_PREFIX_LENGTH = 4
_ARIAL_METRIC_FAMILIES = ("Arimo", "Liberation Sans")
_HELVETICA_FAMILIES = ("TeX Gyre Heros", "Nimbus Sans", "Nimbus Sans L", "FreeSans")
_SUBSTITUTE_FAMILIES = {
    "Helvetica": (*_HELVETICA_FAMILIES, *_ARIAL_METRIC_FAMILIES),
    "Arial": (*_ARIAL_METRIC_FAMILIES, *_HELVETICA_FAMILIES),
    "Times New Roman": (
        *("Tinos", "Liberation Serif", "TeX Gyre Termes", "Nimbus Roman", "Nimbus Roman No9 L"),
        *("FreeSerif", "STIX Two Text"),
    ),
    "Courier": (
        *("TeX Gyre Cursor", "Nimbus Mono", "Nimbus Mono PS", "Nimbus Mono L", "Courier Prime"),
        *("Courier 10 Pitch", "Cousine", "Liberation Mono", "FreeMono"),
    ),
    "Calibri": ("Carlito",),
    "Cambria": ("Caladea",),
    "Georgia": ("Gelasio",),
    "Palatino": ("TeX Gyre Pagella", "URW Palladio L", "P052", "Domitian"),
    "Book Antiqua": ("TeX Gyre Pagella", "URW Palladio L", "P052", "Domitian"),
    "Futura": ("Jost", "League Spartan", "Spartan MB"),
    "Avant Garde": ("TeX Gyre Adventor", "URW Gothic", "URW Gothic L"),
    "Bookman": ("TeX Gyre Bonum", "URW Bookman", "URW Bookman L"),
    "Century Schoolbook": ("TeX Gyre Schola", "Century Schoolbook L", "C059"),
    "Comic Sans": ("Comic Neue", "Comic Relief"),
    "Franklin Gothic": ("Libre Franklin",),
    "Gill Sans": ("Gillius ADF", "Gillius ADF No2"),
    "Verdana": ("DejaVu Sans", "Bitstream Vera Sans"),
}
"""The families that copy each font's design or its metrics, the closest first."""


class Substitute(NamedTuple):
    id: int
    name: str
    substitute_for: str


def find_substitutes(source: GlyphSource, query: str) -> list[Substitute]:
    """Return the regular face of each family in `source` that substitutes for the font `query`.

    The query may be incomplete, like "helv", or go on, like "Helvetica Neue Bold".
    """
    folded_query = fold_name(query)
    plainest_faces = source.get_index(SearchIndex).plainest_faces
    return [
        Substitute(face.id, face.name, original)
        for original, families in _SUBSTITUTE_FAMILIES.items()
        if folded_query.startswith(folded := fold_name(original))
        or (len(folded_query) >= _MIN_PREFIX_LENGTH and folded.startswith(folded_query))
        for family in families
        if (face := plainest_faces.get(fold_name(family)))
    ]
