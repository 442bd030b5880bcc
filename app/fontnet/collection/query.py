"""Searching a collection's faces by name, and filtering them by trait, category and coverage."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from fontnet.collection.languages import CoverageIndex
from fontnet.collection.protocol import GlyphSource
from fontnet.collection.qualifiers import get_unqualified_name
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.glyphs.model import Face

Weight = Literal["light", "regular", "bold", "black"]
Width = Literal["condensed", "normal", "wide"]
Slant = Literal["upright", "slanted"]
Pitch = Literal["proportional", "monospace"]
Category = Literal["sans", "serif", "slab", "script", "monospace", "blackletter", "display"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
UNKNOWN_LICENCE = "Unknown"

_CHOICES = {
    "weight": get_args(Weight),
    "width": get_args(Width),
    "slant": get_args(Slant),
    "pitch": get_args(Pitch),
    "category": CATEGORIES,
}
_WEIGHT_BOUNDS = (325, 575, 775)
_WIDTH_BOUNDS = (90, 110)
_CATEGORIES_BY_WORD = {category: category for category in CATEGORIES} | {
    "sansserif": "sans",
    "slabserif": "slab",
    "handwriting": "script",
    "handwritten": "script",
    "mono": "monospace",
    "monospaced": "monospace",
}


class TraitClasses(NamedTuple):
    """A face's traits as the values that a filter takes. None is unknown."""

    weight: Weight | None
    width: Width | None
    slant: Slant | None
    pitch: Pitch | None
    licence: str


def classify_traits(face: Face) -> TraitClasses:
    weight, width, slant, monospace = face.traits
    return TraitClasses(
        None if weight is None else get_args(Weight)[bisect_left(_WEIGHT_BOUNDS, weight)],
        None if width is None else get_args(Width)[bisect_left(_WIDTH_BOUNDS, width)],
        None if slant is None else get_args(Slant)[face.traits.is_slanted],
        None if monospace is None else get_args(Pitch)[monospace],
        face.licence or UNKNOWN_LICENCE,
    )


@dataclass(frozen=True)
class Wanted:
    """A filter. For each field up to `category` that lists values, a face must have one of them."""

    weight: Iterable[Weight] = ()
    width: Iterable[Width] = ()
    slant: Iterable[Slant] = ()
    pitch: Iterable[Pitch] = ()
    licence: Iterable[str] = ()
    category: Iterable[Category] = ()
    """The declared category, or else the predicted one."""
    language: str | Iterable[str] | None = ()
    """Languages that the font must all support, each given like "fr_Latn", "fr" or "French"."""
    covers: str | None = ""
    """A text whose characters the font must all have."""


def find_faces(collection: GlyphSource, name: str = "", wanted: Wanted | None = None) -> list[Face]:
    """Return the faces that match a search and a filter, by family with the plainest style first.

    A face matches if its name or file name contains every word of `name`, without regard to case,
    accents or punctuation. Those whose name starts with `name` come first. If `name` is a category,
    or has no match and includes a category, as "bold slab" does, that category's faces follow.
    """
    index = collection.get_index(SearchIndex)
    words = _split_query(name)
    faces = index.match_words(words)
    category, other_words = _extract_category(words)
    if category and not (faces and other_words):
        categories, matched_ids = collection.get_categories(), {face.id for face in faces}
        faces += [
            face
            for face in index.match_words(other_words)
            if categories.get(face.id) == category and face.id not in matched_ids
        ]
    return _apply_filter(collection, faces, wanted) if wanted else faces


def find_face_by_name(source: GlyphSource, name: str) -> Face:
    """Return the face called exactly `name`, or else the only face whose name matches it."""
    matches = source.get_index(SearchIndex).match_words(_split_query(name))
    for face in matches:
        if name.casefold() in (face.name.casefold(), get_unqualified_name(face).casefold()):
            return face
    if len(matches) != 1:
        candidates = f"; it could be {matches[0].name} or {matches[1].name}" if matches else ""
        raise NotFoundError(f"no one font is called {name!r}{candidates}")
    return matches[0]


def fold_name(name: str) -> str:
    """Return `name` without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


class SearchIndex:
    """A source's faces in the order of search results, with their names folded for matching."""

    def __init__(self, source: GlyphSource) -> None:
        self.faces = sorted(source.faces.values(), key=_get_sort_key)
        self._names = [fold_name(face.name) for face in self.faces]
        self._texts = [
            f"{name} {fold_name(source.file_names[face.id])} {face.name.casefold()}"
            for face, name in zip(self.faces, self._names, strict=True)
        ]

    @cached_property
    def trait_classes(self) -> dict[int, TraitClasses]:
        return {face.id: classify_traits(face) for face in self.faces}

    @cached_property
    def plainest_faces(self) -> dict[str, Face]:
        """The face that is closest to regular in each family, by the family's folded name."""
        faces = sorted(self.faces, key=lambda face: face.style != "Regular")
        return {fold_name(face.family): face for face in reversed(faces)}

    def match_words(self, words: list[str]) -> list[Face]:
        indices: Iterable[int] = range(len(self.faces))
        for word in words:
            indices = [index for index in indices if word in self._texts[index]]
        prefix = "".join(words)
        ordered = sorted(indices, key=lambda index: not self._names[index].startswith(prefix))
        return [self.faces[index] for index in ordered]


def _get_sort_key(face: Face) -> tuple[str, float, bool, float, str]:
    weight, width, _, _ = face.traits
    return (
        fold_name(face.family),
        abs((width or 100) - 100) // 10,
        face.traits.is_slanted,
        abs((weight or 400) - 400),
        face.style,
    )


def _split_query(query: str) -> list[str]:
    """A query of only punctuation is matched literally."""
    return [*filter(None, map(fold_name, query.split()))] or query.casefold().split()


def _extract_category(words: list[str]) -> tuple[str, list[str]]:
    """Return the category that one or two of `words` name, or else "", and the other words."""
    for length in (2, 1):
        for start in range(len(words) - length + 1):
            if category := _CATEGORIES_BY_WORD.get("".join(words[start : start + length])):
                return category, words[:start] + words[start + length :]
    return "", words


def _apply_filter(source: GlyphSource, faces: list[Face], wanted: Wanted) -> list[Face]:
    selections = {field: _to_set(values) for field, values in vars(wanted).items()}
    for field, choices in _CHOICES.items():
        if unknown := selections[field].difference(choices):
            raise FontnetError(f"{field} must be one of {choices}, got {min(unknown)!r}")
    for position, trait in enumerate(TraitClasses._fields):
        if values := selections[trait]:
            classes = source.get_index(SearchIndex).trait_classes
            faces = [face for face in faces if classes[face.id][position] in values]
    if values := selections["category"]:
        categories = source.get_categories()
        faces = [face for face in faces if categories.get(face.id) in values]
    for language in selections["language"]:
        face_ids = source.get_index(CoverageIndex).find_ids_by_language(language)
        faces = [face for face in faces if face.id in face_ids]
    if wanted.covers:
        face_ids = source.get_index(CoverageIndex).find_ids_by_text(wanted.covers)
        faces = [face for face in faces if face.id in face_ids]
    return faces


def _to_set(values: str | Iterable[str] | None) -> set[str]:
    if not values:
        return set()
    return {values} if isinstance(values, str) else set(values)
