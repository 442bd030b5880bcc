"""Two faces together: where they differ, and the glyphs and fonts between them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.collection.protocol import GlyphSource
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.executors import map_in_threads
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.fonts.kerning import select_kerned_chars
from fontnet.fonts.licences import find_reserved_names, is_embedding_restricted
from fontnet.glyphs.codec import decode_shapes, encode_shape
from fontnet.glyphs.coverage import needs_glyph
from fontnet.glyphs.interpolation import Blend, Morph
from fontnet.glyphs.model import Face, Glyph, Kerning, compute_face_id
from fontnet.glyphs.style_names import REGULAR_WEIGHT, split_words
from fontnet.network.distance.boundary_runs import extract_runs_from_shapes
from fontnet.network.distance.chamfer import compute_directed_distances
from fontnet.network.tree import widen_distances
lazy from fontnet.fonts.writer import write_font

_MAX_NAME_LENGTH = 31
"""Word on Windows does not list a family with a longer name."""
_CACHED_MORPH_COUNT = 16
_MAX_GLYPH_COUNT = 400
"""Font files are read for more characters only up to this total, to bound the time taken."""


class Difference(NamedTuple):
    """How two glyphs differ. Distances are Chamfer distances in pixels; ink is shape codes."""

    distance: float
    forward: float
    """d(source→target)."""
    backward: float
    shared: bytes
    source_only: bytes
    target_only: bytes

    def __repr__(self) -> str:
        return (
            f"<Difference distance={self.distance:g} forward={self.forward:g}"
            f" backward={self.backward:g}>"
        )


class Pair:
    """The faces of `collection` with the ids `source` and `target`."""

    def __init__(self, collection: GlyphSource, source: int, target: int) -> None:
        self._collection = collection
        self.faces = collection.face(source), collection.face(target)
        self._morphs = ComputeOnceCache[Morph](_CACHED_MORPH_COUNT)

    def __repr__(self) -> str:
        return f"<Pair of {self.faces[0].name!r} and {self.faces[1].name!r}>"

    def difference(self, char: str) -> Difference:
        """Compare the two glyphs of `char`."""
        shapes = [glyph.shape for glyph in self._read_glyphs(char)]
        distances = compute_directed_distances(extract_runs_from_shapes(shapes))
        forward, backward = widen_distances(distances).tolist()
        source, target = decode_shapes(shapes)
        regions = map(encode_shape, (source & target, source & ~target, target & ~source))
        return Difference(max(forward, backward), forward, backward, *regions)

    def between(self, char: str, share: float = 0.5) -> Blend:
        """Return the glyph of `char` at `share`, from 0 for the source to 1 for the target."""
        _validate_share(share)
        morph = self._morphs.get_or_compute(char, lambda: Morph(*self._read_glyphs(char)))
        return morph.compute_blend(share)

    def get_default_name(self, share: float) -> str:
        """Return the family name that `font` uses when it is given none."""
        return f"Blend {compute_face_id(*(face.id for face in self.faces), share) % 16**5:05X}"

    def font(self, share: float = 0.5, name: str | None = None) -> bytes:
        """Return a TrueType font, at `share`, of the characters that both faces have.

        Its description lists those that are left out, as `find_omitted_chars` returns them.

        Raises FontnetError if a parent's fsType forbids modification, or if `name` contains a
        parent's family name or Reserved Font Name.
        """
        _validate_share(share)
        self._validate_permissions()
        name = self._validate_name(name) if name else self.get_default_name(share)
        source, target = self._select_glyphs()
        chars = list(source)
        if not chars:
            raise NotFoundError(f"{self.faces[0].name} and {self.faces[1].name} share no character")
        blends = map_in_threads(lambda c: Morph(source[c], target[c]).compute_blend(share), chars)
        kerned_chars = select_kerned_chars("".join(chars))
        fractions = np.array([1 - share, share])
        kerning = [self._read_kerning(face.id, kerned_chars) for face in self.faces]
        return write_font(
            name,
            dict(zip(chars, blends, strict=True)),
            Kerning(kerned_chars, np.tensordot(fractions, kerning, 1)),
            float(fractions @ [face.space_advance for face in self.faces]),
            self.faces,
            omitted_chars=self._find_other_chars(source),
            weight=float(fractions @ [face.traits.weight or REGULAR_WEIGHT for face in self.faces]),
        )

    def find_omitted_chars(self) -> str:
        """Return the characters that either parent has but `font` leaves out, in code order."""
        return self._find_other_chars(self._select_glyphs()[0])

    def _select_glyphs(self) -> list[dict[str, Glyph]]:
        """Return each face's glyphs for the legible characters that both have.

        Stored characters come first. Others are read from the font files, if they are available.
        """
        ids = [face.id for face in self.faces]
        source_chars, target_chars = map(self._list_chars, self.faces)
        excluded = "".join(self._collection.excluded_chars.get(face_id, "") for face_id in ids)
        shared, stored = (source_chars & target_chars) - set(excluded), set(self._collection.chars)
        unstored = sorted(shared - stored, key=_rank_char)[
            : max(0, _MAX_GLYPH_COUNT - len(shared & stored))
        ]
        chars = sorted([*shared & stored, *unstored])
        glyphs = self._collection.read_glyphs(ids, "".join(chars))
        chars = [char for char in chars if all(char in glyphs[face_id] for face_id in ids)]
        return [{char: glyphs[face_id][char] for char in chars} for face_id in ids]

    def _list_chars(self, face: Face) -> set[str]:
        chars = {*(face.coverage or ()), *self._collection.read_face_glyphs(face.id)}
        return set(filter(needs_glyph, chars))

    def _find_other_chars(self, included: Iterable[str]) -> str:
        source_chars, target_chars = map(self._list_chars, self.faces)
        return "".join(sorted((source_chars | target_chars).difference(included)))

    def _read_glyphs(self, char: str) -> list[Glyph]:
        return [self._collection.read_glyph(face.id, char) for face in self.faces]

    def _read_kerning(self, face_id: int, chars: str) -> NDArray[np.float64]:
        kerning = self._collection.read_kerning(face_id)
        return np.array([[kerning.get_adjustment(a, b) for b in chars] for a in chars])

    def _validate_permissions(self) -> None:
        for face in self.faces:
            if is_embedding_restricted(face.fs_type):
                raise FontnetError(
                    f"{face.name} has a restricted licence (fsType {face.fs_type}), which forbids"
                    " making a font from it without its owner's permission"
                )

    def _validate_name(self, name: str) -> str:
        """Return `name` with normalized spaces, or raise FontnetError if it cannot be used."""
        name = " ".join(name.split())
        if not (0 < len(name) <= _MAX_NAME_LENGTH and name.isprintable()):
            raise FontnetError(
                f"a font's name must be 1 to {_MAX_NAME_LENGTH} printable characters"
            )
        for face in self.faces:
            # Installing a font under its parent's name would hide the parent.
            if _contains_words(name, face.family):
                raise FontnetError(f"the new font needs a name of its own, without {face.family!r}")
            for reserved in find_reserved_names(f"{face.credit}\n\n{face.terms}"):
                if _contains_words(name, reserved):
                    raise FontnetError(
                        f"the new font's name must not contain {reserved!r},"
                        f" a Reserved Font Name of {face.name}"
                    )
        return name


def _rank_char(char: str) -> tuple[bool, str]:
    """Sort by code point, but with typographic punctuation and currency signs first."""
    return not "\u2010" <= char <= "\u20bf", char


def _contains_words(name: str, phrase: str) -> bool:
    """Return whether consecutive words of `name` spell `phrase`, ignoring case and separators."""
    letters = re.sub(r"[\W_]", "", phrase.casefold())
    words = re.findall(r"[^\W\d_]+|\d+", " ".join(split_words(name)).casefold())
    return any(
        "".join(words[start:stop]) == letters
        for start in range(len(words))
        for stop in range(start + 1, len(words) + 1)
    )


def _validate_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise FontnetError(f"share must be from 0 to 1, got {share}")
