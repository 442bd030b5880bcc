"""Turning a line's ranked candidates into the result that users see."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from fontnet.glyphs.model import Bitmap
from fontnet.glyphs.polygons import encode_row_runs
from fontnet.identification.grouping import GroupedLine
from fontnet.identification.ranking import Candidate, Ranking
from fontnet.identification.results import IdentifiedLine, Match, OverlayGlyph
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.decode import LoadedImage
from fontnet.imaging.normalize import normalize_coverage

_MATCHES_PER_FAMILY = 2


def report_line(
    index: ThumbnailIndex, image: LoadedImage, line: GroupedLine, top: int, text: str = ""
) -> IdentifiedLine:
    """Return `line` with up to `top` matches. `text`, if given, replaces its reading."""
    ranking = line.ranking
    alpha = (ranking.coverage.clip(0, 1) * 255).round().astype(np.uint8)
    char, bitmap = _extract_first_glyph(ranking)
    return IdentifiedLine(
        text=text or ranking.text,
        polygon=image.to_source(ranking.polygon).astype(float).round(1).tolist(),
        likely_the_font=line.log_odds > 0,
        matches=list_matches(index, ranking.candidates, top),
        group=line.group,
        ink=cv2.imencode(".png", np.dstack([0 * alpha] * 3 + [alpha]))[1].tobytes(),
        char=char,
        shape=encode_row_runs(bitmap),
    )


def list_matches(index: ThumbnailIndex, candidates: Sequence[Candidate], top: int) -> list[Match]:
    """Return up to `top` matches, with faces that look the same merged as aliases.

    A family has more than _MATCHES_PER_FAMILY entries only if no other family is left to list.
    """
    merged: list[Candidate] = []
    for candidate in candidates:
        if duplicate := next(filter(candidate.looks_like, merged), None):
            duplicate.face_rows.extend(candidate.face_rows)
        else:
            merged.append(candidate._replace(face_rows=[*candidate.face_rows]))
    family_counts, priorities = Counter[str](), []
    for candidate in merged:
        family_counts[family := index.faces[candidate.face_rows[0]].family] += 1
        priorities.append(max(family_counts[family], _MATCHES_PER_FAMILY))
    selected = sorted(np.argsort(priorities, kind="stable")[:top])
    return [_create_match(index, merged[position]) for position in selected]


def _create_match(index: ThumbnailIndex, candidate: Candidate) -> Match:
    face, *aliases = (index.faces[row] for row in candidate.face_rows)
    matrices = candidate.transforms.swapaxes(1, 2).reshape(-1, 6).round(4).tolist()
    return Match(
        id=face.id,
        name=face.name,
        family=face.family,
        style=face.style,
        file=index.source.file_names[face.id],
        licence=face.licence,
        url=face.url,
        distance=round(float(candidate.distance), 5),
        aliases=[alias.name for alias in aliases],
        overlay=[
            OverlayGlyph(shape, matrix)
            for shape, matrix in zip(candidate.shapes, matrices, strict=True)
            if shape
        ],
    )


def _extract_first_glyph(ranking: Ranking) -> tuple[str, Bitmap]:
    """Return the first fitted character that has ink, and that ink as a glyph."""
    if sample := ranking.sample:
        for position, char in zip(sample.positions, ranking.candidates[0].letters, strict=True):
            if (ink := sample.coverage.clip(0, 1) * (sample.labels == position)).any():
                return char, normalize_coverage(ink / ink.max())
    return ranking.text[0], normalize_coverage(ranking.coverage / ranking.coverage.max())
