"""Describing a collection, and searching and describing its faces."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from fontnet.api.collection import Collection, CollectionLike, open_collection
from fontnet.collection import query as face_query
from fontnet.collection.duplicates import DuplicateGroup
from fontnet.collection.query import (
    UNKNOWN_LICENCE,
    TraitClasses,
    Wanted,
    classify_traits,
)
from fontnet.collection.substitutes import Substitute, find_substitutes
from fontnet.glyphs.model import Face
lazy from fontnet.analysis.export import encode_csv
lazy from fontnet.analysis.specimen import Specimen, Typesetter
lazy from fontnet.glyphs.codec import decode_shape
lazy from fontnet.network.distance.chamfer import compute_distance_map


@dataclass(frozen=True)
class FaceFilter:
    """The conditions that a face must meet to be listed."""

    traits: Wanted = field(default_factory=Wanted)
    user_faces_only: bool = False

    def select_faces(self, collection: Collection, query: str = "") -> list[Face]:
        """Return the faces that pass the filter and match the words of `query`, best first."""
        faces = find_faces(collection, query, self.traits)
        if self.user_faces_only:
            return [face for face in faces if face.id in collection.user_faces]
        return faces

    def select_face_ids(self, collection: Collection) -> list[int] | None:
        """Return the ids of the faces that pass the filter, or None if it has no condition."""
        return None if self == FaceFilter() else [face.id for face in self.select_faces(collection)]


@dataclass
class CollectionSummary:
    name: str
    bundled: bool
    own: int
    """The number of faces that are not bundled."""
    extendable: bool
    """Whether other characters are read from the font files on demand."""
    faces: int
    chars: str
    licences: dict[str, int]
    """The number of faces under each licence."""
    free_fonts_name: str
    """The name of the collection that stands for the free fonts."""


@dataclass
class NamedFace:
    id: int
    name: str


@dataclass
class SearchResult:
    total: int
    faces: list[NamedFace]
    substitutes: list[Substitute]
    """Free fonts that stand in for the proprietary one that the query names."""


@dataclass
class GoogleFontsEntry:
    url: str
    css: str


@dataclass
class FaceDetails(NamedFace):
    family: str
    style: str
    weight: float | None
    width: float | None
    slant: float | None
    monospace: bool | None
    licence: str
    credit: str
    url: str
    file: str
    version: str
    terms: str
    kinds: TraitClasses
    set_aside: dict[str, str]
    """The characters excluded as illegible, by reason."""
    restored: bool
    own: bool
    """False for a bundled face."""
    aliases: list[NamedFace]
    """The faces that draw the text exactly as this one does."""
    designer: str
    category: str
    category_predicted: bool
    """False if the font or its source declares the category."""
    google_fonts: GoogleFontsEntry | None
    chars: str
    """Those of the collection's characters that the font has."""


@dataclass
class ExcludedFace(NamedFace):
    reason: str
    chars: str
    restored: bool


@dataclass
class DistanceMap:
    shape: bytes
    distances: list[list[float]]
    """From each pixel to the nearest ink, in pixels, by row."""


def find_faces(
    collection: CollectionLike, name: str = "", wanted: Wanted | None = None
) -> list[Face]:
    """Return the faces that match a search and a filter, by family with the plainest style first.

    Parameters
    ----------
    collection
        A collection, its path, or None for the bundled one.
    name
        Words that a face's name or file name must contain, or a category such as "slab".
    wanted
        A filter on traits, licence, category and coverage.
    """
    return face_query.find_faces(open_collection(collection), name, wanted)


def summarize_collection(
    collection: Collection, writable: bool, free_fonts_name: str
) -> CollectionSummary:
    """Count a collection's faces and licences. `writable` is whether it may be extended."""
    licences = Counter(face.licence or UNKNOWN_LICENCE for face in collection.faces.values())
    return CollectionSummary(
        name=collection.name,
        bundled=collection.is_bundled,
        own=len(collection.user_faces),
        extendable=writable and not collection.is_bundled,
        faces=len(collection.faces),
        chars=collection.chars,
        licences=dict(licences.most_common()),
        free_fonts_name=free_fonts_name,
    )


def search_faces(
    collection: Collection, query: str, face_filter: FaceFilter, top: int | None
) -> SearchResult:
    """Count the faces that match `query` and pass the filter, and list the first `top`."""
    faces = face_filter.select_faces(collection, query)
    listed_faces = [NamedFace(face.id, face.name) for face in faces[:top]]
    return SearchResult(len(faces), listed_faces, find_substitutes(collection, query))


def describe_face(collection: Collection, face_id: int, text: str) -> FaceDetails:
    """Return all that is known of a face, with its aliases in the network of `text`."""
    face, network = collection.face(face_id), collection.network(text)
    google_fonts = GoogleFontsEntry(face.google_fonts_url, face.google_fonts_css)
    identical_faces = []
    if face.id in network:
        node_index = network.get_node_index(face.id)
        identical_faces = [network.faces[node_index], *network.aliases[node_index]]
    return FaceDetails(
        **_get_face_columns(collection, face),
        version=face.version,
        terms=face.terms,
        kinds=classify_traits(face),
        set_aside=dict(collection.set_aside.get(face.id, {})),
        restored=face.id in collection.restored_ids,
        own=face.id in collection.user_faces,
        aliases=[NamedFace(a.id, a.name) for a in identical_faces if a.id != face.id],
        designer=face.designer,
        category=collection.get_categories().get(face.id, ""),
        category_predicted=not face.category,
        google_fonts=google_fonts if google_fonts.url else None,
        chars=_list_face_chars(collection, face),
    )


def _list_face_chars(collection: Collection, face: Face) -> str:
    if face.coverage is None:  # Reading the glyphs decompresses a block for every character.
        return "".join(collection.read_face_glyphs(face.id))
    return "".join(char for char in collection.chars if char in face.coverage)


def encode_shortlist(collection: Collection, face_ids: Iterable[int]) -> bytes:
    """Return a CSV file with a row of traits, licence and source for each face."""
    return encode_csv([_get_face_columns(collection, collection.face(id_)) for id_ in face_ids])


def _get_face_columns(collection: Collection, face: Face) -> dict[str, Any]:
    return {
        "id": face.id,
        "name": face.name,
        "family": face.family,
        "style": face.style,
        **face.traits._asdict(),
        "licence": face.licence,
        "credit": face.credit,
        "url": face.url,
        "file": collection.file_names[face.id],
    }


def typeset_specimens(
    collection: Collection, face_ids: list[int], text: str, width: float | None = None
) -> list[Specimen]:
    """Shape `text` in each face. With a `width` in ems, wrap it into a paragraph."""
    return collection.get_index(Typesetter).typeset_faces(face_ids, text, width)


def list_duplicates(collection: Collection, include_directories: bool) -> list[DuplicateGroup]:
    """List the font files that are copies or versions of each other."""
    groups = collection.find_duplicate_files()
    if include_directories:
        return groups
    return [
        replace(group, files=[replace(file, directory=None) for file in group.files])
        for group in groups
    ]


def list_excluded_faces(collection: Collection, text: str) -> list[ExcludedFace]:
    """List, by name, the faces with a character of `text` excluded as illegible."""
    faces = sorted(map(collection.face, collection.set_aside), key=lambda f: f.name.casefold())
    return [
        ExcludedFace(face.id, face.name, reason, chars, face.id in collection.restored_ids)
        for face in faces
        for reason, chars in collection.set_aside[face.id].items()
        if not set(chars).isdisjoint(text)
    ]


def measure_glyph_distances(collection: Collection, face_id: int, char: str) -> DistanceMap:
    """Return a glyph and the distance from each of its pixels to its ink."""
    shape = collection.read_glyph(face_id, char).shape
    return DistanceMap(shape, compute_distance_map(decode_shape(shape)).round(2).tolist())
