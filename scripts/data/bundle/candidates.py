"""A quick reading of every font file, enough to name it, license it and recognise its clones."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fontnet.core.errors import FontnetError
from fontnet.fonts.name_table import NameId, clean_name
from fontnet.fonts.reader import iterate_faces, open_font, render_chars
from fontnet.glyphs.model import LETTERS_AND_DIGITS, Face, FontFile, Glyph
from scripts.data.bundle.packages import Package, list_font_files

_PROBE_CHARS = "Aa"


@dataclass
class Candidate:
    """A face that may be bundled. Each stage replaces `face` with a better described one."""

    path: Path
    package: Package
    face: Face
    coordinates: tuple[float, ...]
    full_name: str
    postscript_name: str
    probes: dict[str, Glyph]
    """Its A and a or, if it has neither, all its letters and digits."""

    @property
    def is_type_1(self) -> bool:
        return self.path.suffix == ".pfb"


def load_or_compute[Result](cache_path: Path, compute: Callable[[], Result]) -> Result:
    """Return what is pickled at `cache_path`, computing and storing it first if need be."""
    if not cache_path.exists():
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        cache_path.write_bytes(pickle.dumps(compute()))
    result: Result = pickle.loads(cache_path.read_bytes())
    return result


def read_candidates(work_directory: Path) -> list[Candidate]:
    """Return every face of the packages that has a Latin letter or a digit."""
    return load_or_compute(
        work_directory / "cache/candidates.pickle",
        lambda: [
            candidate
            for path, package in list_font_files(work_directory)
            for candidate in _read_file(path, package)
        ],
    )


def _read_file(path: Path, package: Package) -> list[Candidate]:
    try:
        font = open_font(FontFile(path.read_bytes()))
    except FontnetError as error:
        print(f"Skipped {path.name}: {error}")
        return []
    if not any(ord(char) in font.character_map for char in LETTERS_AND_DIGITS):
        return []
    full_name = font.names.get_name(NameId.FULL_NAME) or font.postscript_info.full_name
    postscript_name = clean_name(font.face.postscript_name)
    candidates = []
    for face, coordinates in iterate_faces(font, path.stem):
        rendered = render_chars(font, _PROBE_CHARS, print)
        rendered = rendered or render_chars(font, LETTERS_AND_DIGITS, print)
        if probes := {char: rendered[char] for char in LETTERS_AND_DIGITS if char in rendered}:
            names = full_name, postscript_name
            candidates.append(Candidate(path, package, face, coordinates, *names, probes))
    return candidates
