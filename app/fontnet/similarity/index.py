"""Searching a collection's faces by style."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fontnet.analysis.network_results import Neighbour
from fontnet.collection.protocol import GlyphSource
from fontnet.collection.query import CATEGORIES
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.glyphs.model import Face
from fontnet.similarity.descriptors import load_descriptors
from fontnet.similarity.distance import StyleMetric, find_clones
from fontnet.similarity.features import LETTERS
from fontnet.similarity.measures import Measure
from fontnet.similarity.model import CATEGORY_SCORES, TAGS, Matrix, round_to_resolution

_MONOSPACE = CATEGORIES.index("monospace")


class StyleIndex:
    """The style descriptors of all faces of `source`. Row i of `descriptors` is of `ids[i]`."""

    def __init__(self, source: GlyphSource, ids: NDArray[np.int64], descriptors: Matrix) -> None:
        self.source, self.ids, self.descriptors = source, ids, descriptors
        self._rows = {face_id: row for row, face_id in enumerate(ids.tolist())}

    @classmethod
    def from_source(cls, source: GlyphSource, progress: ProgressCallback = ignore_progress) -> Self:
        """Return the index of `source`, describing any faces that are not cached."""
        ids, descriptors = load_descriptors(source, progress)
        return cls(source, ids, pool_families([*map(source.face, ids.tolist())], descriptors))

    @classmethod
    def from_parts(cls, source: GlyphSource, parts: Sequence[StyleIndex]) -> Self:
        """Return the index of a union of collections. A face's first descriptor is used."""
        ids, rows = np.unique(np.concatenate([part.ids for part in parts]), return_index=True)
        is_present = np.isin(ids, [*source.faces])
        descriptors = np.concatenate([part.descriptors for part in parts])
        return cls(source, ids[is_present], descriptors[rows[is_present]])

    def get_descriptor(self, face_id: int) -> Matrix:
        return np.asarray(self.descriptors[self._rows[self.source.face(face_id).id]])

    def get_fingerprint(self, face_id: int) -> bytes:
        """Return data that is equal for faces at distance zero."""
        return self.get_descriptor(face_id)[: TAGS.start].tobytes()

    def create_metric(self, face_ids: Iterable[int]) -> StyleMetric:
        """Return the metric among some faces, which it indexes in this order."""
        return StyleMetric(self.descriptors[[self._rows[face_id] for face_id in face_ids]])

    def compute_distances(self, face_id: int, other_ids: Iterable[int]) -> NDArray[np.float32]:
        """Return the style distance from one face to each of `other_ids`."""
        query = self.get_descriptor(face_id)[None]
        return np.asarray(self.create_metric(other_ids).measure_queries(query)[0])

    def predict_categories(self) -> dict[int, str]:
        """Return the category with the highest score, for each face that has Latin letters.

        Fixed pitch is measured.
        """
        scores = self.descriptors[:, CATEGORY_SCORES].copy()
        scores[:, _MONOSPACE] = np.where(self.descriptors[:, Measure.MONOSPACE], np.inf, -np.inf)
        is_described = self.descriptors.any(axis=1)
        rows = np.flatnonzero(is_described & (self.descriptors[:, Measure.MISSING_LETTERS] < 1))
        categories = (CATEGORIES[index] for index in scores[rows].argmax(axis=1).tolist())
        return dict(zip(self.ids[rows].tolist(), categories, strict=True))

    @cached_property
    def categories_by_id(self) -> Mapping[int, str]:
        """Each face's declared category, or else its predicted one. Fixed pitch overrides both."""
        categories = self.predict_categories()
        for face in map(self.source.faces.__getitem__, self._rows):
            if face.category and categories.get(face.id) != "monospace":
                categories[face.id] = face.category
        return categories

    def list_family_faces(self, face: Face) -> list[Face]:
        """Return the faces of a face's family, upright first, then by width and weight."""

        def get_sort_key(member: Face) -> tuple[bool, float, float]:
            traits = member.traits
            return traits.is_slanted, traits.width or 0, traits.weight or 0

        return sorted(self._family_faces[face.family.casefold()], key=get_sort_key)

    def find_similar(
        self,
        query: Matrix,
        top: int,
        excluded_family: str | None = None,
        allowed_ids: Iterable[int] | None = None,
        shifts: Mapping[Measure, float] | None = None,
    ) -> list[Neighbour]:
        """Return the closest face of each of the `top` families nearest to a descriptor.

        A clone of an earlier result is omitted, and so are illegible faces and those that borrow
        their letters. `shifts` are as for `StyleMetric.measure_shifted_query`.
        """
        distances = self._metric.measure_shifted_query(query, shifts or {})
        is_allowed = self._is_listable.copy()
        if allowed_ids is not None:
            is_allowed &= np.isin(self.ids, np.fromiter(allowed_ids, np.int64))
        rows = np.flatnonzero(is_allowed)
        rows = rows[np.lexsort((self._name_lengths[rows], distances[rows]))]
        rows = rows[np.sort(np.unique(self._family_indices[rows], return_index=True)[1])]
        selected: list[int] = []
        for row in rows.tolist():
            family = self.source.faces[int(self.ids[row])].family.casefold()
            is_excluded = excluded_family is not None and family == excluded_family.casefold()
            if not (
                is_excluded or find_clones(self.descriptors[row], self.descriptors[selected]).any()
            ):
                selected.append(row)
                if len(selected) == top:
                    break
        return [Neighbour(int(self.ids[row]), round(float(distances[row]), 4)) for row in selected]

    @cached_property
    def _metric(self) -> StyleMetric:
        return StyleMetric(self.descriptors)

    @cached_property
    def _family_faces(self) -> Mapping[str, list[Face]]:
        families = defaultdict(list)
        for face in map(self.source.face, self._rows):
            families[face.family.casefold()].append(face)
        return dict(families)

    @cached_property
    def _family_indices(self) -> NDArray[np.intp]:
        indices = np.empty(len(self.ids), np.intp)
        for index, faces in enumerate(self._family_faces.values()):
            indices[[self._rows[face.id] for face in faces]] = index
        return indices

    @cached_property
    def _name_lengths(self) -> NDArray[np.intp]:
        """Breaks ties between clones, so that "Noto Sans" is listed and not "Noto Sans Lao"."""
        return np.array([len(self.source.faces[face_id].family) for face_id in self._rows], np.intp)

    @cached_property
    def _is_listable(self) -> NDArray[np.bool_]:
        is_listable = np.asarray(self.descriptors.any(axis=1))
        for face_id, row in self._rows.items():
            excluded = self.source.excluded_chars.get(face_id, "")
            is_illegible = excluded and 2 * sum(map(excluded.count, LETTERS)) > len(LETTERS)
            if is_illegible or self.source.faces[face_id].borrows_letters:
                is_listable[row] = False
        return is_listable


def pool_families(faces: Sequence[Face], descriptors: Matrix) -> Matrix:
    """Return `descriptors` with tag probabilities and category scores averaged over each family.

    A family has one style, and its regular faces show it best. Without this, the face that stands
    for a family in a list would be the one that the model is surest of, not the nearest in weight.
    """
    _, families = np.unique([face.family.casefold() for face in faces], return_inverse=True)
    weights = np.array([1 / (1 + measure_irregularity(face)) for face in faces])
    columns = slice(TAGS.start, CATEGORY_SCORES.stop)
    sums = np.zeros((families.max(initial=-1) + 1, columns.stop - columns.start))
    np.add.at(sums, families, descriptors[:, columns] * weights[:, None])
    pooled = descriptors.copy()
    pooled[:, columns] = round_to_resolution(sums / np.bincount(families, weights)[:, None])[
        families
    ]
    return pooled


def measure_irregularity(face: Face) -> float:
    """Return how far a face is from regular weight, normal width and no slant."""
    weight, width, slant, _ = face.traits
    return abs((weight or 400) - 400) / 100 + abs((width or 100) - 100) / 10 + abs(slant or 0) / 3
