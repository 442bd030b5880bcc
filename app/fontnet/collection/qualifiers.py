"""Telling apart faces that have the same name, such as two versions of a font."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from fontnet.glyphs.model import Face


def qualify_names(faces: Mapping[int, Face], file_names: Mapping[int, str]) -> dict[int, Face]:
    """Return `faces` with a `qualifier` on each one that shares its name with another.

    The qualifier is the first of these that differs for all of them: the version, the file name,
    both together, or else both and an ordinal.
    """
    groups: dict[str, list[Face]] = defaultdict(list)
    for face in faces.values():
        groups[get_unqualified_name(face).casefold()].append(face)
    qualified = dict(faces)
    for group in groups.values():
        if len(group) > 1:
            for face, qualifier in zip(group, _choose_qualifiers(group, file_names), strict=True):
                qualified[face.id] = replace(face, qualifier=qualifier)
    return qualified


def get_unqualified_name(face: Face) -> str:
    return replace(face, qualifier="").name if face.qualifier else face.name


def abbreviate_version(version: str) -> str:
    """Return "v2.001" for "Version 2.001;PS 002.001", and "" if there is no number."""
    match = re.search(r"\d+(\.\d+)*", version)
    return f"v{match[0]}" if match else ""


def _choose_qualifiers(group: list[Face], file_names: Mapping[int, str]) -> list[str]:
    versions = [abbreviate_version(face.version) for face in group]
    files = [file_names[face.id] for face in group]
    both = [", ".join(filter(None, pair)) for pair in zip(versions, files, strict=True)]
    for qualifiers in (versions, files, both):
        if all(qualifiers) and len(set(qualifiers)) == len(group):
            return qualifiers
    return [f"{qualifier}, {ordinal}" for ordinal, qualifier in enumerate(both, 1)]
