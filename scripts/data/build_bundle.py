"""Build the bundled collection from Debian's and Fontsource's font packages.

    python -m scripts.data.build_bundle WORK_DIRECTORY [-o FILE]

Needs apt-get, dpkg-deb and npm, and 4 GB in the work directory. Downloads are kept there, and so
are the parsed fonts, in cache/: delete that after changing how fonts are read.
"""

import argparse
import hashlib
import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from fontnet.api.collection import Collection
from fontnet.collection.compaction import compact_collection
from fontnet.collection.database import write_transaction
from fontnet.collection.records import ParsedSource, Source, SourceState, SourceUpdate
from fontnet.collection.writer import write_sources
from fontnet.core.disk_cache import pack_arrays
from fontnet.core.paths import get_package_path
from fontnet.recognition.legibility import LegibilityFilter
from fontnet.similarity.descriptors import pack_stored_descriptors
from scripts.data.bundle.candidates import Candidate, load_or_compute, read_candidates
from scripts.data.bundle.clones import group_clones
from scripts.data.bundle.glyphs import BUNDLED_CHARS, compact_face, read_bundled_glyphs
from scripts.data.bundle.licensing import license_face, write_licence_texts
from scripts.data.bundle.names import FaceNamer
from scripts.data.bundle.packages import read_google_categories

_BUNDLE_PATH = get_package_path("data/bundled.fontnet")


def select_faces(work_directory: Path, previous_ids: set[int]) -> list[Candidate]:
    """Return the faces to bundle, named and licensed, sorted by name.

    Each face's aliases are those of `previous_ids` that belong to its clones.
    """
    candidates = read_candidates(work_directory)
    namer = FaceNamer(read_google_categories(work_directory))
    for candidate in candidates:
        candidate.face = namer.name_face(candidate)
        candidate.face = license_face(candidate)
    selected = []
    exclusions: Counter[str] = Counter()
    for best, *clones in group_clones(candidates, BUNDLED_CHARS):
        if best.face.licence:
            alias_ids = previous_ids & {clone.face.id for clone in clones} - {best.face.id}
            best.face = replace(best.face, alias_ids=tuple(sorted(alias_ids)))
            selected.append(best)
        else:
            exclusions[f"{best.package.name}: {best.face.terms}"] += 1
    for reason, count in sorted(exclusions.items()):
        print(f"Left out {count} of {reason}")
    return sorted(selected, key=lambda candidate: candidate.face.name.casefold())


def read_update(candidate: Candidate, work_directory: Path) -> SourceUpdate:
    """Return the record that adds `candidate` to a collection."""
    data = candidate.path.read_bytes()
    sha256 = hashlib.sha256(data).digest()
    parsed = load_or_compute(
        work_directory / f"cache/{sha256.hex()}-{candidate.face.id}.pickle",
        partial(read_bundled_glyphs, candidate),
    )
    parsed.face = replace(
        candidate.face, measured=parsed.face.measured, coverage=parsed.face.coverage
    )
    source = Source(candidate.path.relative_to(work_directory), size=len(data))
    state = SourceState(len(data), 0, BUNDLED_CHARS, LegibilityFilter().name)
    return ParsedSource(source, sha256, (compact_face(parsed),)), state


def store_precomputed_results(path: Path) -> None:
    """Store the style descriptors, and the network of "A" by each metric."""
    collection = Collection(path)
    rows = pack_stored_descriptors(collection.store)
    for network in (collection.network("A"), collection.network("A", metric="style")):
        rows.append((network.cache_key, pack_arrays(network.load_arrays())))
    with write_transaction(path) as connection:
        connection.executemany("INSERT INTO network VALUES (?, ?)", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=_BUNDLE_PATH)
    options = parser.parse_args()
    work_directory = options.work_directory.resolve()
    work_directory.mkdir(exist_ok=True)

    previous = Collection(_BUNDLE_PATH)
    previous_ids = {*previous.faces, *previous.alias_targets}
    selected = select_faces(work_directory, previous_ids)
    packages = {candidate.package for candidate in selected}
    write_licence_texts(work_directory, packages, get_package_path("data/licences"))

    draft_path = work_directory / "draft.fontnet"
    draft_path.unlink(missing_ok=True)
    write_sources(draft_path, [read_update(candidate, work_directory) for candidate in selected])
    store_precomputed_results(draft_path)
    compact_collection(draft_path)
    shutil.move(draft_path, options.output)

    bundle = Collection(options.output)
    family_count = len({face.family for face in bundle.faces.values()})
    lost_count = len(previous_ids - {*bundle.faces, *bundle.alias_targets})
    print(f"{len(bundle.faces):,} faces of {family_count:,} families")
    print(f"{len(bundle.alias_targets):,} alias ids; {lost_count} earlier ids no longer resolve")
    print(f"{len(bundle.network('A')):,} nodes for A, {options.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
