"""Listing and deleting collections, and removing and restoring their faces."""

from dataclasses import dataclass

from fastapi import APIRouter

from fontnet.api.faces import NamedFace
from fontnet.web.dependencies import CollectionKey, CurrentState, FaceIds, Registry
from fontnet.web.registry import CollectionEntry
from fontnet.web.responses import returns_json
lazy from fontnet.api import user_fonts

router = APIRouter(tags=["Your own fonts"])


@dataclass
class CollectionList:
    collections: list[CollectionEntry]
    adding: list[str]
    """The tokens of the additions whose files are being read."""


@router.get("/collections")
@returns_json
def list_collections(registry: Registry) -> CollectionList:
    """The collections that `collection` can name in any other call."""
    tokens = [status.token for status in registry.upload_jobs.list_running()]
    return CollectionList(registry.list_collections(), tokens)


@router.delete("/collections", status_code=204)
def delete_collection(registry: Registry, collection: CollectionKey) -> None:
    """Delete a collection in the data directory, with its copies of uploaded files."""
    registry.delete_collection(collection)


@router.put("/free-fonts", status_code=204)
def choose_free_fonts(registry: Registry, collection: CollectionKey) -> None:
    """Choose the collection that `among` and `bundled` refer to; `@bundled` is the default."""
    registry.choose_free_fonts(collection)


@router.delete("/faces", status_code=204)
def remove_faces(state: CurrentState, ids: FaceIds) -> None:
    """Remove faces from a collection. Your own files are left unchanged."""
    state.update_collection(lambda collection: user_fonts.remove_faces(collection, ids))


@router.put("/faces", status_code=204)
def undo_removal(state: CurrentState, ids: FaceIds) -> None:
    """Bring back faces that were removed in the last day."""
    state.update_collection(lambda collection: user_fonts.undo_removal(collection, ids))


@router.get("/removed-faces")
@returns_json
def list_removed_faces(state: CurrentState) -> list[NamedFace]:
    """The faces whose removal can be undone, the latest first."""
    return user_fonts.list_removed_faces(state.collection)


@router.put("/restored/{face_id}", status_code=204)
def restore_face(state: CurrentState, face_id: int) -> None:
    """Include a face's illegible glyphs in every network."""
    state.update_collection(lambda collection: collection.restore(face_id, True))


@router.delete("/restored/{face_id}", status_code=204)
def undo_restore(state: CurrentState, face_id: int) -> None:
    """Exclude a face's illegible glyphs again."""
    state.update_collection(lambda collection: collection.restore(face_id, False))
