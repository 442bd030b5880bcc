"""Finding the font files of a collection that duplicate one another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal, NamedTuple

from fontnet.collection.qualifiers import abbreviate_version, get_unqualified_name
from fontnet.collection.records import FaceLocation, SourceKey, decode_file_name
from fontnet.collection.source_table import read_face_locations
from fontnet.collection.store import CollectionStore
from fontnet.core.union_find import group_connected
from fontnet.glyphs.model import Face

DuplicateKind = Literal["identical", "containers", "versions"]

_MIN_SHARED_FRACTION = 0.5
"""Of the smaller coverage. Below it, two fonts of one name are subsets for different scripts."""


@dataclass
class DuplicateFile:
    id: int
    """The id of a face in this file."""
    name: str
    file: str
    directory: str | None
    """For a member of a zip, this includes the zip's name."""
    version: str
    glyph_count: int
    """0 if unknown."""
    size: int
    """In bytes."""


@dataclass
class DuplicateGroup:
    kind: DuplicateKind
    """The files have the same bytes, are one font in different containers, or are its versions."""
    name: str
    files: list[DuplicateFile]


class _Copy(NamedTuple):
    face: Face
    location: FaceLocation


def find_duplicate_files(store: CollectionStore) -> list[DuplicateGroup]:
    """Return the groups of duplicate files, by name. A file may be in one group of each kind.

    A file that no longer exists, or that is a symbolic link to another in its group, is left out,
    so that deleting all but one file of a group never loses the font.
    """
    copies = [
        _Copy(store.faces[face_id], location)
        for face_id, locations in read_face_locations(store.path).items()
        if face_id in store.faces
        for location in locations
        if location.source.path.is_absolute()
    ]
    groups: dict[tuple[DuplicateKind, frozenset[SourceKey]], DuplicateGroup] = {}
    for same_name in _group_copies(copies, lambda copy: get_unqualified_name(copy.face).casefold()):
        if len(same_name) > 1:
            for kind, members in _classify_copies(_select_existing(same_name)):
                key = kind, frozenset(copy.location.source.key for copy in members)
                face = members[0].face
                if key in groups:  # Another face of the same variable fonts or TTC files.
                    groups[key].name = face.family
                elif len(key[1]) > 1:
                    files = [_describe_file(copy) for copy in members]
                    groups[key] = DuplicateGroup(kind, get_unqualified_name(face), files)
    return sorted(groups.values(), key=lambda group: group.name.casefold())


def _classify_copies(copies: list[_Copy]) -> Iterator[tuple[DuplicateKind, list[_Copy]]]:
    """Yield the groups among copies of one name, including groups of one."""
    for identical in _group_copies(copies, lambda copy: copy.location.sha256):
        yield "identical", identical
    for same_script in _partition_copies(copies, _share_characters):
        fonts = _partition_copies(same_script, _are_one_font)
        for font in fonts:
            if len({copy.location.sha256 for copy in font}) > 1:
                yield "containers", font
        if len(fonts) > 1:
            yield "versions", same_script


def _share_characters(first: _Copy, second: _Copy) -> bool:
    coverages = first.face.coverage, second.face.coverage
    if not coverages[0] or not coverages[1] or coverages[0] == coverages[1]:
        return True
    smaller, larger = sorted((coverages[0], coverages[1]), key=len)
    return sum(char in larger for char in smaller) >= _MIN_SHARED_FRACTION * len(smaller)


def _are_one_font(first: _Copy, second: _Copy) -> bool:
    """The TTF and the OTF of one version have different outlines, and so different ids."""
    first_suffix, second_suffix = (
        copy.location.source.inner_path.suffix.lower() for copy in (first, second)
    )
    return first.face.id == second.face.id or (
        first_suffix != second_suffix
        and first.face.coverage == second.face.coverage
        and abbreviate_version(first.face.version) == abbreviate_version(second.face.version)
    )


def _select_existing(copies: list[_Copy]) -> list[_Copy]:
    by_target: dict[tuple[Path, str], _Copy] = {}
    for copy in sorted(copies, key=lambda copy: copy.location.source.path.is_symlink()):
        source = copy.location.source
        if source.path.is_file():
            by_target.setdefault((source.path.resolve(), source.member), copy)
    return sorted(by_target.values(), key=lambda copy: copy.location.source.key)


def _group_copies(
    copies: Iterable[_Copy], get_key: Callable[[_Copy], Hashable]
) -> list[list[_Copy]]:
    groups: dict[Hashable, list[_Copy]] = defaultdict(list)
    for copy in copies:
        groups[get_key(copy)].append(copy)
    return list(groups.values())


def _partition_copies(
    copies: list[_Copy], are_related: Callable[[_Copy, _Copy], bool]
) -> list[list[_Copy]]:
    """Return the connected components of `are_related`, which identical files always satisfy."""
    files = _group_copies(copies, lambda copy: copy.location.sha256)
    pairs = [(index, index) for index in range(len(files))] + [
        (first, second)
        for first, second in combinations(range(len(files)), 2)
        if are_related(files[first][0], files[second][0])
    ]
    components = sorted({tuple(sorted(members)) for members in group_connected(pairs).values()})
    return [[copy for index in component for copy in files[index]] for component in components]


def _describe_file(copy: _Copy) -> DuplicateFile:
    face, source = copy.face, copy.location.source
    directory = source.path / source.inner_path.parent if source.member else source.path.parent
    return DuplicateFile(
        id=face.id,
        name=face.name,
        file=source.name,
        directory=decode_file_name(str(directory)),
        version=face.version,
        glyph_count=face.glyph_count,
        size=source.size,
    )
