"""Folding clones and repackagings into one face each."""

from collections.abc import Hashable

from scripts.data.bundle.candidates import Candidate
from scripts.data.bundle.names import normalize_name


def group_clones(candidates: list[Candidate], chars: str) -> list[list[Candidate]]:
    """Return the candidates in groups that are one face, each with its best member first.

    Faces of one name are one face, and so are faces of one family with the same probe glyphs.
    A Type 1 font is also a clone of any font of its package with the same probe glyphs, because
    TeX ships most fonts again as Type 1, once for each encoding.
    The best member has a licence and its own letters, is OpenType, and covers most of `chars`.
    """

    def get_rank(candidate: Candidate) -> tuple[bool, bool, bool, int, int, str]:
        face = candidate.face
        missing_count = len(face.coverage.find_missing(chars)) if face.coverage else len(chars)
        return (
            not face.licence,
            face.borrows_letters,
            candidate.is_type_1,
            missing_count,
            len(face.name),
            str(candidate.path),
        )

    groups: list[list[Candidate]] = []
    groups_by_key: dict[Hashable, list[Candidate]] = {}
    for candidate in sorted(candidates, key=get_rank):
        face, shapes = candidate.face, tuple(glyph.shape for glyph in candidate.probes.values())
        name = normalize_name(face.family + face.style.replace("Regular", ""))
        package_key, family_key = (candidate.package, shapes), (face.family, shapes)
        shape_key = package_key if candidate.is_type_1 else family_key
        group = groups_by_key.get(name) or groups_by_key.get(shape_key) or []
        if not group:
            groups.append(group)
            groups_by_key[name] = group
        group.append(candidate)
        groups_by_key.setdefault(package_key, group)
        groups_by_key.setdefault(family_key, group)
    return groups
