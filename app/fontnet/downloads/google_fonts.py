"""Building or updating a collection from the google/fonts repository.

The font files are copied into the data directory, each under its CRC-32, so a new version never
overwrites a file that the collection still uses. The build runs on a draft, which replaces the
collection in one transaction. Only then are the outdated files deleted.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from fontnet.collection import writer
from fontnet.collection.database import copy_collection, is_missing_or_empty
from fontnet.collection.integrity import verify_collection
from fontnet.collection.records import Source
from fontnet.collection.source_table import read_face_locations, read_stored_sources
from fontnet.collection.store import CollectionStore
from fontnet.collection.user_collections import sanitize_file_name, translate_write_errors
from fontnet.core.errors import BusyError, FontnetError
from fontnet.core.limits import MAX_FONT_BYTES
from fontnet.core.progress import ProgressCallback
from fontnet.downloads.family_metadata import Family, FamilyFile, read_families
from fontnet.downloads.fetch import download_file, is_url
from fontnet.glyphs.model import Face
from fontnet.ingest import stored_fonts
from fontnet.ingest.archives import TOO_LARGE_MESSAGE, SourceFetcher
from fontnet.ingest.build import build_collection, check_output_path
from fontnet.ingest.parse import LegibilityFilter
from fontnet.ingest.report import BuildReport, Skipped

_EXPECTED_ZIP_BYTES = 1400 * 10**6
"""For the progress bar only: GitHub generates the zip as it sends it, and declares no length."""
_WEIGHT_NAMES = {
    100: "Thin",
    200: "ExtraLight",
    300: "Light",
    400: "Regular",
    500: "Medium",
    600: "SemiBold",
    700: "Bold",
    800: "ExtraBold",
    900: "Black",
}

type _Catalog = dict[Path, tuple[Family, FamilyFile]]
"""What the repository says of each font file, by the path of its copy."""


def install_google_fonts(
    location: str,
    output: Path,
    legibility_filter: LegibilityFilter | None,
    progress: ProgressCallback,
) -> BuildReport:
    """Make the collection `output` match the URL, zip or checkout `location`.

    Faces that were added to `output` from elsewhere stay. If this raises, as it does when
    `progress` raises to cancel it, the collection and its font files are as they were.
    """
    check_output_path(output)
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise FontnetError(f"cannot write {output.name}: the file or its directory is read-only")
    if not is_missing_or_empty(output):
        verify_collection(output)
    if not (is_url(location) or Path(location).exists()):
        raise FontnetError(f"{location} does not exist")

    font_directory = stored_fonts.get_owned_directory(output) / "google-fonts"
    with _open_work_directory(font_directory) as work_directory:
        previous_files = _list_files(font_directory)
        referenced_files = _read_source_paths(output)
        try:
            repository = Path(location)
            if is_url(location):
                repository = work_directory / "google-fonts.zip"
                download_file(location, repository, progress, expected_bytes=_EXPECTED_ZIP_BYTES)
            progress("Reading the catalog", 0, 1)
            catalog, skipped = _copy_fonts(read_families(repository), font_directory, progress)
            if is_url(location):
                repository.unlink()
            draft = work_directory / "draft.fontnet"
            while not (
                report := _try_update(
                    output, draft, font_directory, catalog, legibility_filter, progress
                )
            ):
                draft.unlink()
        finally:
            candidates = _list_files(font_directory) - (previous_files - referenced_files)
            stored_fonts.delete_files(stored_fonts.select_unreferenced(candidates, output))
    report.skipped += skipped
    return report


@contextmanager
def _open_work_directory(font_directory: Path) -> Iterator[Path]:
    """Yield an empty directory for temporary files, which only this process may use."""
    work_directory = font_directory.with_suffix(".download")
    with translate_write_errors():
        font_directory.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(font_directory.with_suffix(".lock"))
        try:
            lock.acquire(blocking=False)
        except TimeoutError as error:
            raise BusyError("Google Fonts is already being downloaded") from error
    try:
        shutil.rmtree(work_directory, ignore_errors=True)  # Left by a killed process.
        with translate_write_errors():
            work_directory.mkdir()
        yield work_directory
    finally:
        shutil.rmtree(work_directory, ignore_errors=True)
        lock.release()


def _list_files(directory: Path) -> set[Path]:
    return {path for path in directory.rglob("*") if path.is_file()}


def _read_source_paths(path: Path) -> set[Path]:
    keys = () if is_missing_or_empty(path) else read_stored_sources(path)
    return {Source.from_key(key).path for key in keys}


def _copy_fonts(
    families: list[Family], font_directory: Path, progress: ProgressCallback
) -> tuple[_Catalog, list[Skipped]]:
    """Copy the font files that `font_directory` lacks. Also returns those that are too large."""
    files = [(family, file) for family in families for file in family.files]
    catalog: _Catalog = {}
    skipped = []
    with SourceFetcher() as fetcher:
        for index, (family, file) in enumerate(files):
            progress("Unpacking fonts", index, len(files))
            source, name = file.source, family.directory / file.source.name
            if source.size > MAX_FONT_BYTES:
                skipped.append(Skipped(str(name), TOO_LARGE_MESSAGE))
                continue
            try:
                data = fetcher.fetch_bytes(source)
            except FontnetError as error:  # Going on would delete this font's faces.
                raise FontnetError(f"cannot read {name}: {error}") from error
            parts = (*family.directory.parts, f"{zlib.crc32(data):08x}", source.name)
            path = font_directory.joinpath(*map(sanitize_file_name, parts))
            with translate_write_errors():
                if not (path.is_file() and path.stat().st_size == len(data)):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
            catalog[path] = family, file
    return catalog, skipped


def _try_update(
    output: Path,
    draft: Path,
    font_directory: Path,
    catalog: _Catalog,
    legibility_filter: LegibilityFilter | None,
    progress: ProgressCallback,
) -> BuildReport | None:
    """Update `output` by way of `draft`. Returns None if the user changed `output` meanwhile."""
    previous_faces, _ = previous_state = _read_user_state(output)
    if not is_missing_or_empty(output):
        copy_collection(output, draft)
        outdated_keys = [
            key
            for key in read_stored_sources(draft)
            if (path := Source.from_key(key).path).is_relative_to(font_directory)
            and path not in catalog
        ]
        writer.delete_sources(draft, outdated_keys)
    directories = list(dict.fromkeys(path.parent for path in catalog))
    report = build_collection(directories, draft, None, legibility_filter, progress)
    progress("Saving the collection", 0, 1)
    writer.update_faces(draft, _describe_faces(draft, catalog, previous_faces))
    if _read_user_state(output) != previous_state:
        return None
    copy_collection(draft, output)
    return report


def _read_user_state(path: Path) -> tuple[dict[int, Face], set[int]]:
    if is_missing_or_empty(path):
        return {}, set()
    store = CollectionStore(path)
    return dict(store.faces), store.restored_ids


def _describe_faces(draft: Path, catalog: _Catalog, previous_faces: dict[int, Face]) -> list[Face]:
    """Return the repository's faces with its metadata, and with their old versions as aliases."""
    faces = CollectionStore(draft).faces
    replaced_ids = {
        (face.family, face.style): (face.id, *face.alias_ids)
        for face in previous_faces.values()
        if face.id not in faces
    }
    described = []
    for face_id, locations in read_face_locations(draft).items():
        if listed := [location for location in locations if location.source.path in catalog]:
            # A few fonts are also in a second directory, which has no METADATA.pb.
            location = max(listed, key=lambda location: bool(catalog[location.source.path][0].name))
            family, file = catalog[location.source.path]
            face = _apply_metadata(faces[face_id], family, file, bool(location.coordinates))
            alias_ids = replaced_ids.pop((face.family, face.style), ())
            described.append(replace(face, alias_ids=face.alias_ids + alias_ids))
    return described


def _apply_metadata(face: Face, family: Family, file: FamilyFile, is_instance: bool) -> Face:
    if not family.name:
        return replace(face, licence=face.licence or family.licence)
    # A variable font names its own instances. A static font's own style is often just "Regular".
    if file.weight in _WEIGHT_NAMES and not is_instance:
        style = f"{_WEIGHT_NAMES[file.weight]}{' Italic' * file.is_italic}"
        face = replace(
            face,
            style=style.replace("Regular Italic", "Italic"),
            declared=face.declared._replace(weight=file.weight),
        )
    face = replace(
        face,
        family=family.name,
        google_fonts_family=family.name,
        designer=family.designer,
        category=family.category,
        licence=family.licence,
        tags=family.tags,
        borrows_letters=face.borrows_letters or family.is_symbol_font,
    )
    return replace(face, url=face.google_fonts_url)
