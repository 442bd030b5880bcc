"""Which faces can set a text or a language.

A font supports a language if it maps every character that data/languages.json lists for it. That
file is derived from Google's gflanguages by scripts/data/build_languages.py.
"""

import json
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.collection.protocol import GlyphSource
from fontnet.core.errors import FontnetError
from fontnet.core.paths import get_package_path
from fontnet.glyphs.coverage import Coverage

_LARGE_REPERTOIRE_SIZE = 1000
_MAX_MISSING_FRACTION = 0.02
"""Of a large repertoire. Few Chinese or Japanese fonts have every character that is listed."""


class Language(NamedTuple):
    id: str
    """The language and its script, such as "fr_Latn"."""
    name: str
    chars: str


class LanguageCount(NamedTuple):
    id: str
    name: str
    count: int  # type: ignore[assignment]
    """The number of faces that support it."""


@cache
def load_languages() -> tuple[Language, ...]:
    """Return every language, with the most widely used first."""
    rows = json.loads(get_package_path("data/languages.json").read_bytes())
    return tuple(Language(*row) for row in rows)


def list_languages(source: GlyphSource) -> list[LanguageCount]:
    """Return the languages that at least one face supports, by name."""
    counts = source.get_index(CoverageIndex).count_faces_by_language()
    supported = (
        LanguageCount(language.id, language.name, count)
        for language, count in zip(load_languages(), counts.tolist(), strict=True)
        if count
    )
    return sorted(supported, key=lambda language: language.name.casefold())


class CoverageIndex:
    """A source's faces grouped by their coverage, which the styles of a family usually share."""

    def __init__(self, source: GlyphSource) -> None:
        self._ids_by_coverage: dict[Coverage, list[int]] = defaultdict(list)
        for face_id, coverage in source.read_coverages().items():
            self._ids_by_coverage[coverage].append(face_id)

    def find_ids_by_text(self, text: str) -> set[int]:
        groups = self._ids_by_coverage.items()
        return {
            face_id for coverage, ids in groups if coverage.covers_text(text) for face_id in ids
        }

    def find_ids_by_language(self, language: str) -> set[int]:
        """`language` is an id, a language code or an English name."""
        column = self._support_matrix[:, _find_language_index(language)]
        groups = zip(column.tolist(), self._ids_by_coverage.values(), strict=True)
        return {face_id for is_supported, ids in groups if is_supported for face_id in ids}

    def count_faces_by_language(self) -> NDArray[np.int64]:
        face_counts = np.array([len(ids) for ids in self._ids_by_coverage.values()], np.int64)
        return face_counts @ self._support_matrix

    @cached_property
    def _support_matrix(self) -> NDArray[np.bool_]:
        """Shape (coverages, languages)."""
        languages = load_languages()
        all_chars = "".join(language.chars for language in languages)
        code_points, char_indices = np.unique(
            np.frombuffer(all_chars.encode("utf-32-le"), "<u4"), return_inverse=True
        )
        sizes = np.array([len(language.chars) for language in languages])
        starts = np.cumsum(sizes) - sizes
        required = sizes * np.where(sizes > _LARGE_REPERTOIRE_SIZE, 1 - _MAX_MISSING_FRACTION, 1)
        support = np.zeros((len(self._ids_by_coverage), len(languages)), np.bool_)
        for row, coverage in zip(support, self._ids_by_coverage, strict=True):
            # The boundaries cut the code points into runs that are missing and mapped in turn.
            cuts = np.searchsorted(code_points, np.frombuffer(coverage.data, "<u4"))
            run_lengths = np.diff(cuts, prepend=0, append=len(code_points))
            is_mapped = np.repeat(np.arange(len(run_lengths), dtype=np.int32) % 2, run_lengths)
            row[:] = np.add.reduceat(is_mapped.take(char_indices), starts) >= required
        return support


def _find_language_index(query: str) -> int:
    folded = query.casefold().replace("-", "_")
    for index, language in enumerate(load_languages()):
        language_id = language.id.casefold()
        if folded in (language_id, language_id.partition("_")[0], language.name.casefold()):
            return index
    raise FontnetError(f'language must be an id such as "fr_Latn" or a name, got {query!r}')
