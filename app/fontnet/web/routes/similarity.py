"""Fonts that are similar in style."""

from typing import Annotated

from fastapi import APIRouter, Query

from fontnet.api.similarity import (
    SimilarFonts,
    StyleDifference,
    collect_shifts,
    compare_styles,
    find_similar_faces,
)
from fontnet.web.dependencies import CurrentState, FaceId, Filter, Registry, Top
from fontnet.web.responses import returns_json

router = APIRouter(tags=["Similar fonts"])

Shift = Annotated[
    float, Query(ge=-1, le=1, description="Search for more of this than the face has, or less.")
]


@router.get("/similar")
@returns_json
def get_similar_fonts(
    state: CurrentState,
    registry: Registry,
    face_filter: Filter,
    face_id: Annotated[int, Query(alias="id", description="A face's id.")],
    top: Top = 10,
    bundled: Annotated[bool, Query(description="Search the free fonts instead.")] = False,
    weight_shift: Shift = 0,
    width_shift: Shift = 0,
    contrast_shift: Shift = 0,
) -> SimilarFonts:
    """The other families that are nearest in style, each by its closest face."""
    shifts = collect_shifts(weight_shift, width_shift, contrast_shift)
    free_fonts = registry.get_free_fonts() if bundled else None
    return find_similar_faces(state.collection, face_id, top, face_filter, shifts, free_fonts)


@router.get("/style-difference")
@returns_json
def get_style_difference(state: CurrentState, source: FaceId, target: FaceId) -> StyleDifference:
    """The style distance between two faces, and how the target differs in measured terms."""
    return compare_styles(state.collection, source, target)
