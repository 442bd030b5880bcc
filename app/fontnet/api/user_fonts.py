"""Changes to a user's collection that also affect the data directory: uploads and removals."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from fontnet.api.building import find_system_paths
from fontnet.api.collection import Collection
from fontnet.api.faces import NamedFace
from fontnet.collection.database import get_journal_path
from fontnet.collection.query import find_faces
from fontnet.collection.records import Source
from fontnet.collection.source_table import read_stored_sources
from fontnet.collection.user_collections import translate_write_errors
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.core.text import normalize_text
from fontnet.glyphs.model import Face
from fontnet.ingest import stored_fonts, trash
from fontnet.ingest.build import build_collection
from fontnet.ingest.report import BuildReport
from fontnet.recognition.legibility import LegibilityFilter


def add_uploads(
    upload_directory: Path,
    collection_path: Path,
    progress: ProgressCallback = ignore_progress,
    *,
    system: bool = False,
) -> BuildReport:
    """Add the files in `upload_directory`, if it exists, to a collection, which is created if new.

    The directory is moved into the data directory, where only the files that gave a font stay.
    `system` adds the installed fonts too. If `progress` raises, the committed fonts stay.
    """
    delete_orphaned_uploads()
    with translate_write_errors():
        collection_path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        paths = []
        if upload_directory.exists():
            paths = [
                stack.enter_context(stored_fonts.store_upload(upload_directory, collection_path))
            ]
        progress("Looking for fonts", 0, 1)
        return build_collection(
            paths,
            collection_path,
            None,
            LegibilityFilter(),
            progress,
            system_paths=find_system_paths(paths) if system else [],
            readd_removed=not system,
        )


def find_faces_to_remove(collection: Collection, font: str) -> list[Face]:
    """Return the faces whose name or family is exactly `font`, ignoring case, or whose id it is.

    Raises NotFoundError if there is none. Part of a name is not accepted, unlike in a search.
    """
    name = normalize_text(font).casefold()
    faces = [
        face
        for face in collection.faces.values()
        if name in (face.name.casefold(), face.family.casefold())
    ]
    if faces or font.isdecimal():
        return faces or [collection.face(int(font))]
    candidates = " or ".join(repr(face.name) for face in find_faces(collection, font)[:2])
    hint = f"; did you mean {candidates}?" if candidates else ""
    raise NotFoundError(f"no face or family is called {font!r}{hint}")


def remove_faces(collection: Collection, ids: Iterable[int]) -> Collection:
    """Move faces to the trash for a day, and release the uploaded files that only they use."""
    trash.move_to_trash(collection.path, collection.resolve_removable_ids(ids))
    return collection.reload_file()


def list_removed_faces(collection: Collection) -> list[NamedFace]:
    """Return the faces that `undo_removal` can bring back, the latest removal first."""
    names = {face.id: face.name for face in trash.list_trashed_faces(collection.path)}
    return [NamedFace(*item) for item in names.items() if item[0] not in collection.store.faces]


def undo_removal(collection: Collection, ids: Iterable[int]) -> Collection:
    """Bring back faces from the trash. Raises NotFoundError for one that is not there."""
    current = collection.reload_if_changed()
    if removed_ids := [face_id for face_id in ids if face_id not in current.store.faces]:
        trash.restore_from_trash(collection.path, removed_ids)
        return current.reload_file()
    return current


def delete_collection(path: Path) -> None:
    """Delete a collection, its trash, and the uploaded files that no other collection uses."""
    source_paths: list[Path] = []
    with suppress(FontnetError):  # A damaged collection can be deleted too.
        source_paths = [Source.from_key(key).path for key in read_stored_sources(path)]
    with translate_write_errors():
        path.unlink(missing_ok=True)
        get_journal_path(path).unlink(missing_ok=True)
    stored_fonts.delete_collection_files(source_paths, path)
    trash.empty_trash(path)


def delete_orphaned_uploads() -> None:
    """Delete what killed upload jobs left behind, and the expired trash."""
    stored_fonts.delete_orphaned_uploads()
    trash.delete_expired_trash()
