"""Finding the fonts that are similar in style to a face or a font file."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fontnet.api.collection import Collection, CollectionLike, PathLike, open_collection
from fontnet.api.faces import FaceFilter
from fontnet.api.paths import expand_home
from fontnet.collection.query import Wanted, find_face_by_name, fold_name
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.markup import format_html_table
from fontnet.fonts.formats import FONT_SUFFIXES
from fontnet.glyphs.model import Face
from fontnet.similarity.descriptors import describe_samples, read_samples
from fontnet.similarity.index import measure_irregularity, pool_families
from fontnet.similarity.measures import Measure, describe_differences
from fontnet.similarity.model import Matrix
lazy from fontnet.api.building import build

_MAX_DIFFERENCES = 3


@dataclass
class FamilyStyle:
    id: int
    style: str


@dataclass
class SimilarFace:
    """The closest face of one family."""

    id: int
    name: str
    family: str
    style: str
    distance: float
    category: str
    differences: list[str]
    """How it differs from the query, most noticeable first, such as "8% narrower"."""
    styles: list[FamilyStyle]
    """All faces of the family."""

    def __repr__(self) -> str:
        return f"<SimilarFace {self.name!r} id={self.id} distance={self.distance}>"


@dataclass
class SimilarFonts:
    font: str
    """The name of the query's face."""
    matches: list[SimilarFace]
    """Nearest first."""

    def to_records(self) -> list[dict[str, Any]]:
        """Return a flat record for each match, as `pandas.DataFrame` accepts."""
        return [
            vars(match) | {"differences": ", ".join(match.differences), "styles": len(match.styles)}
            for match in self.matches
        ]

    def __repr__(self) -> str:
        families = ", ".join(match.family for match in self.matches[:3])
        return f"<SimilarFonts to {self.font!r}: {families}{', …' * (len(self.matches) > 3)}>"

    def _repr_html_(self) -> str:
        return format_html_table(f"Similar to {self.font}", self.to_records())


@dataclass
class StyleDifference:
    distance: float
    differences: list[str]
    """How the target differs from the source, most noticeable first."""


def find_similar(
    font: int | Face | PathLike,
    collection: CollectionLike = None,
    top: int = 10,
    wanted: Wanted | None = None,
    *,
    weight_shift: float = 0,
    width_shift: float = 0,
    contrast_shift: float = 0,
) -> SimilarFonts:
    """Find the other families that are nearest in style to a font.

    Parameters
    ----------
    font
        A face, its id, its name, the name of its family, or the path of a font file, which is not
        added to anything. A family or a file stands for its most regular face.
    collection
        The collection to search, its path, or None for the bundled one.
    top
        The number of families.
    wanted
        A filter on the matches.
    weight_shift, width_shift, contrast_shift
        From -1 to 1. A positive value searches for bolder, wider or more contrasted fonts.
    """
    opened = open_collection(collection)
    if not isinstance(font, str | os.PathLike) or not _is_file_query(font):
        face = _resolve_face(opened, font)
        descriptor = opened.style_index.get_descriptor(face.id)
    else:
        face, descriptor = _describe_file(expand_home(font))
    shifts = collect_shifts(weight_shift, width_shift, contrast_shift)
    face_filter = FaceFilter(wanted or Wanted())
    return _search_collection(opened, face, descriptor, top, face_filter, shifts, face.family)


def find_similar_faces(
    collection: Collection,
    face_id: int,
    top: int,
    face_filter: FaceFilter,
    shifts: Mapping[Measure, float],
    free_fonts: Collection | None = None,
) -> SimilarFonts:
    """Search `collection` for one of its faces, or search `free_fonts` for it instead.

    There, the face's own family is a match too, unless the face itself is one of the free fonts.
    """
    face, searched = collection.face(face_id), free_fonts or collection
    descriptor = collection.style_index.get_descriptor(face.id)
    is_foreign = free_fonts and (
        face.id in collection.user_faces and collection.path != searched.path
    )
    excluded_family = None if is_foreign else face.family
    return _search_collection(searched, face, descriptor, top, face_filter, shifts, excluded_family)


def compare_styles(collection: Collection, source_id: int, target_id: int) -> StyleDifference:
    """Return the style distance between two faces, and their measured differences."""
    index = collection.style_index
    distance = index.compute_distances(source_id, [collection.face(target_id).id])[0]
    descriptors = index.get_descriptor(source_id), index.get_descriptor(target_id)
    return StyleDifference(round(float(distance), 4), describe_differences(*descriptors))


def collect_shifts(weight: float, width: float, contrast: float) -> dict[Measure, float]:
    """Return the shifts by measure. Raises FontnetError unless each is from -1 to 1."""
    shifts = {Measure.WEIGHT: weight, Measure.WIDTH: width, Measure.CONTRAST: contrast}
    for measure, shift in shifts.items():
        if not -1 <= shift <= 1:
            raise FontnetError(f"{measure.name.lower()}_shift must be from -1 to 1, got {shift}")
    return shifts


def _search_collection(
    collection: Collection,
    face: Face,
    descriptor: Matrix,
    top: int,
    face_filter: FaceFilter,
    shifts: Mapping[Measure, float],
    excluded_family: str | None,
) -> SimilarFonts:
    if top < 1:
        raise FontnetError(f"top must be at least 1, not {top}")
    if not descriptor.any():
        raise NotFoundError(f"{face.name} has no glyph in the collection to judge its style by")
    index, allowed_ids = collection.style_index, face_filter.select_face_ids(collection)
    matches = []
    for match_id, distance in index.find_similar(
        descriptor, top, excluded_family, allowed_ids, shifts
    ):
        match = collection.face(match_id)
        differences = describe_differences(descriptor, index.get_descriptor(match_id))
        matches.append(
            SimilarFace(
                id=match.id,
                name=match.name,
                family=match.family,
                style=match.style,
                distance=distance,
                category=index.categories_by_id.get(match.id, ""),
                differences=differences[:_MAX_DIFFERENCES],
                styles=[FamilyStyle(f.id, f.style) for f in index.list_family_faces(match)],
            )
        )
    return SimilarFonts(face.name, matches)


def _is_file_query(font: PathLike) -> bool:
    path = Path(font)
    return not isinstance(font, str) or path.suffix.lower() in FONT_SUFFIXES or path.is_file()


def _resolve_face(collection: Collection, font: int | Face | PathLike) -> Face:
    if not isinstance(font, str | os.PathLike):
        return collection.face(font)
    name = str(font)
    family = [f for f in collection.faces.values() if fold_name(f.family) == fold_name(name)]
    if name.isdecimal() and not family:
        return collection.face(int(name))
    if family and fold_name(name):
        return min(family, key=measure_irregularity)
    return find_face_by_name(collection, name)


def _describe_file(path: Path) -> tuple[Face, Matrix]:
    """Read the file as a build does, so that it gets the same descriptor as in a collection."""
    with tempfile.TemporaryDirectory() as directory:
        build(path, output := Path(directory, "query.fontnet"), keep_all=True)
        samples = read_samples(Collection(output).store)
    faces = [sample.face for sample in samples]
    face = min(faces, key=measure_irregularity)
    return face, pool_families(faces, describe_samples(samples))[faces.index(face)]
