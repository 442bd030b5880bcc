"""Real glyphs and font files for the benchmarks."""

import random
import shutil
from pathlib import Path

from fontnet import Collection
from fontnet.collection.records import ParsedSource, Source, SourceState
from fontnet.collection.writer import write_sources
from fontnet.fonts.system_fonts import find_system_fonts
from fontnet.glyphs.model import LETTERS_AND_DIGITS, Face, Glyph, ParsedFace
from fontnet.ingest.discovery import find_sources

PAPER_SIZE = 6930
"""The number of fonts in the font-network paper."""


def load_real_glyphs(count: int) -> list[Glyph]:
    """Return `count` bundled glyphs: every distinct legible A, then every B, and so on."""
    collection = Collection()
    glyphs_by_shape: dict[bytes, Glyph] = {}
    for char in LETTERS_AND_DIGITS:
        glyphs = collection.read_char_glyphs(char)
        for face_id in collection.network(char).ids:
            glyphs_by_shape[glyphs[face_id].shape] = glyphs[face_id]
        if len(glyphs_by_shape) >= count:
            break
    return [*glyphs_by_shape.values()][:count]


def write_collection(path: Path, count: int) -> None:
    """Write a collection of `count` faces, each with one of `load_real_glyphs` as its "A"."""
    faces = tuple(
        ParsedFace(Face(face_id, f"Face {face_id}", "Regular"), {"A": glyph})
        for face_id, glyph in enumerate(load_real_glyphs(count), 1)
    )
    parsed = ParsedSource(Source(Path("glyphs")), b"", faces)
    write_sources(path, [(parsed, SourceState(0, 0, "A", ""))])


def copy_font_sample(directories: list[str], count: int, target: Path) -> Path:
    """Create `target` with a seeded sample of the TTF and OTF files in `directories`, or of the
    installed ones if there are no directories."""
    paths = sorted(
        source.path
        for source in find_sources(map(Path, directories) if directories else find_system_fonts())
        if isinstance(source, Source) and source.path.suffix.lower() in (".ttf", ".otf")
    )
    target.mkdir()
    for index, path in enumerate(random.Random(0).sample(paths, min(count, len(paths)))):
        shutil.copy(path, target / f"{index}{path.suffix}")
    return target
