"""A collection and its faces."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response

from fontnet.api import faces
from fontnet.collection.duplicates import DuplicateFile, DuplicateGroup
from fontnet.collection.languages import LanguageCount, list_languages
from fontnet.core.limits import MAX_PARAGRAPH_LENGTH, MAX_TEXT_LENGTH
from fontnet.web.dependencies import Char, CurrentState, FaceIds, Filter, Registry, Text
from fontnet.web.responses import create_download, returns_json
from fontnet.web.uploads import format_client_directory
lazy from fontnet.analysis.specimen import Specimen

router = APIRouter(tags=["Faces"])

# An alias is evaluated on first use, which keeps the import out of the server's start-up.
type _Specimens = list[Specimen]

_MAX_LINE_WIDTH_EMS = 1000


@router.get("/collection")
@returns_json
def get_collection(
    registry: Registry,
    state: CurrentState,
    text: Annotated[
        str,
        Query(max_length=MAX_TEXT_LENGTH, description="Characters to read first, if not built."),
    ] = "",
) -> faces.CollectionSummary:
    """What the collection holds."""
    collection = state.ensure_chars(text) if text else state.collection
    return faces.summarize_collection(collection, state.writable, registry.get_free_fonts_name())


@router.get("/faces")
@returns_json
def search_faces(
    state: CurrentState,
    face_filter: Filter,
    q: Annotated[str, Query(max_length=MAX_TEXT_LENGTH, description="Words of a name.")] = "",
    top: Annotated[int | None, Query(ge=1, description="All by default.")] = None,
) -> faces.SearchResult:
    """Search and filter, aliases included. Repeat a filter parameter to allow several values."""
    return faces.search_faces(state.collection, q, face_filter, top)


@router.get("/faces/{face_id}")
@returns_json
def get_face(state: CurrentState, face_id: int, text: Text = "A") -> faces.FaceDetails:
    """All that is known of a face."""
    return faces.describe_face(state.ensure_chars(text), face_id, text)


@router.get("/faces/{face_id}/distance-map")
@returns_json
def get_distance_map(state: CurrentState, face_id: int, char: Char = "A") -> faces.DistanceMap:
    """A glyph, and the distance from each pixel to its ink."""
    return faces.measure_glyph_distances(state.collection, face_id, char)


@router.get("/specimens")
@returns_json
def get_specimens(
    state: CurrentState,
    ids: FaceIds,
    text: Annotated[str, Query(min_length=1, max_length=MAX_PARAGRAPH_LENGTH)] = "A",
    width: Annotated[
        float | None, Query(ge=1, le=_MAX_LINE_WIDTH_EMS, description="Wrap at this many ems.")
    ] = None,
) -> _Specimens:
    """Any text, shaped in each face, as outlines."""
    return faces.typeset_specimens(state.collection, ids, text, width)


@router.get("/languages")
@returns_json
def get_languages(state: CurrentState) -> list[LanguageCount]:
    """The languages that at least one face supports."""
    return list_languages(state.collection)


@router.get("/duplicates")
@returns_json
def list_duplicates(registry: Registry, state: CurrentState) -> list[DuplicateGroup]:
    """Font files that are copies or versions of each other. Directories only on loopback."""
    groups = faces.list_duplicates(state.collection, include_directories=registry.local)
    return [replace(group, files=[*map(_shorten_directory, group.files)]) for group in groups]


def _shorten_directory(file: DuplicateFile) -> DuplicateFile:
    return replace(file, directory=file.directory and format_client_directory(file.directory))


@router.get("/shortlist.csv", response_class=Response)
def download_shortlist(state: CurrentState, ids: FaceIds) -> Response:
    """Some faces with their traits, licences and sources, as a spreadsheet."""
    spreadsheet = faces.encode_shortlist(state.collection, ids)
    return create_download(spreadsheet, "shortlist.csv", "text/csv")


@router.get("/set-aside")
@returns_json
def list_excluded_faces(state: CurrentState, text: Text = "A") -> list[faces.ExcludedFace]:
    """The faces with a character of the text excluded as illegible, and the reasons."""
    return faces.list_excluded_faces(state.collection, text)
