"""Building collections from fonts and glyph images."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fontnet.api.collection import Collection, PathLike
from fontnet.api.paths import expand_home
from fontnet.collection.database import is_collection_file
from fontnet.core.errors import FontnetError
from fontnet.core.executors import Executor, open_executor
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.fonts.formats import FONT_SUFFIXES
from fontnet.ingest.build import build_collection
from fontnet.ingest.memory_images import split_sources
from fontnet.ingest.report import BuildReport
from fontnet.recognition.legibility import LegibilityFilter
lazy from fontnet.collection.user_collections import prepare_mirror_path
lazy from fontnet.collection.writer import write_network
lazy from fontnet.core.disk_cache import pack_arrays
lazy from fontnet.fonts.system_fonts import find_system_fonts
lazy from fontnet.imaging.decode import ImageSource


def build(
    sources: ImageSource | Iterable[ImageSource] | Mapping[str, Any],
    output: PathLike,
    chars: str | None = None,
    keep_all: bool = False,
    progress: ProgressCallback = ignore_progress,
    *,
    system: bool = False,
    prune: bool = False,
    scheduler: str | None = None,
) -> BuildReport:
    """Add fonts and glyph images to a collection, which is created if it does not exist.

    Parameters
    ----------
    sources
        Font files, glyph images, directories and zips. It may also be, or contain, NumPy arrays,
        PIL images and glyphs, or be an (N, height, width) array. Those are images of the one
        character in `chars`, by default "A", and their faces are named "0", "1" and so on. A
        mapping gives names: `{name: image}` or `{name: {character: image}}`.
    output
        The collection file.
    chars
        The characters to read; by default A-Z, a-z and 0-9.
    keep_all
        Exclude no glyph as illegible.
    progress
        Called with the stage, the steps done and the total steps.
    system
        Add the installed fonts too.
    prune
        Drop the faces whose files are no longer in the directories and zips of `sources`.
    scheduler
        The address of a Dask scheduler. Its workers read the fonts, and then compute the
        collection's first network, which is stored with it.
    """
    paths, images = split_sources(sources, chars)
    paths, output = [*map(expand_home, paths)], expand_home(output)
    system_paths = find_system_paths(paths) if system else []
    legibility_filter = None if keep_all else LegibilityFilter()
    with open_executor(scheduler) as executor:
        report = build_collection(
            paths,
            output,
            chars,
            legibility_filter,
            progress,
            executor,
            images=images,
            system_paths=system_paths,
            mirror=prune,
        )
        if scheduler:
            store_first_network(output, progress, executor)
    return report


def build_folder(
    folder: PathLike, progress: ProgressCallback = ignore_progress
) -> tuple[Path, BuildReport]:
    """Update the collection that mirrors a directory, a zip or a font file.

    Returns the collection's path, which is in the data directory, and the report.
    """
    source_path = expand_home(folder).resolve()
    output = prepare_mirror_path(source_path)
    report = build_collection(
        [source_path], output, None, LegibilityFilter(), progress, mirror=True
    )
    return output, report


def is_font_source(path: PathLike) -> bool:
    """Return whether `path` is something to build from, as opposed to a collection."""
    path = Path(path)
    return path.is_dir() or (
        path.suffix.lower() in {*FONT_SUFFIXES, ".zip"} and not is_collection_file(path)
    )


def find_system_paths(other_paths: Sequence[Path]) -> list[Path]:
    """Return the installed fonts. Raises FontnetError if a build would have no source at all."""
    system_paths = list(find_system_fonts())
    if not (system_paths or other_paths):
        raise FontnetError("found no installed fonts")
    return system_paths


def store_first_network(path: Path, progress: ProgressCallback, executor: Executor) -> None:
    """Compute the network that the explorer opens with, and store it in the collection."""
    collection = Collection(path)
    if collection.chars:
        network = collection.network("A" if "A" in collection.chars else collection.chars[0])
        arrays = network.load_arrays(progress, executor)
        write_network(path, network.cache_key, pack_arrays(arrays))
