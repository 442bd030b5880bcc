"""Collect the fonts and words from which the OCR networks' training images are synthesized.

    python -m scripts.data.build_ocr_corpus GOOGLE_FONTS WORK_DIRECTORY CORPUS.zip

GOOGLE_FONTS is a checkout of google/fonts, or its unpacked zip. WORK_DIRECTORY holds the Debian
packages that scripts.data.build_bundle unpacks. Needs wordfreq.
"""

import argparse
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import wordfreq

from fontnet import Collection
from fontnet.models.ocr_format import ALPHABET

WORD_COUNTS = {"en": 60_000} | dict.fromkeys(
    ("fr", "de", "es", "pt", "it", "nl", "sv", "da", "fi", "is"), 12_000
)
EXCLUDED_FAMILIES = re.compile(
    "mashanzheng|longcang|zhimangxing|barcode|redacted|guides|underline|^flow|wavefont|linefont"
)
"""Those that are kept for evaluation, and those whose glyphs are not plain letters."""
MAX_GOOGLE_FILES_PER_FAMILY = 6
MAX_BUNDLED_FILE_BYTES = 80_000
COMMON_BUNDLED_FAMILIES = re.compile(
    r"Nimbus ?(San|Rom)|URW ?(Gothic|Bookman|Grotesk|Classico)|Arimo|Tinos|Gillius ADF$", re.I
)
"""Clones of the faces that most signs use. All their styles are included."""


def find_google_fonts(checkout: Path) -> Iterator[tuple[str, Path]]:
    """Yield family names and files, spread over each family's styles."""
    for metadata in sorted(checkout.glob("*/*/METADATA.pb")):
        family, paths = metadata.parent.name, sorted(metadata.parent.glob("*.ttf"))
        if not EXCLUDED_FAMILIES.search(family):
            step = max(1, -(-len(paths) // MAX_GOOGLE_FILES_PER_FAMILY))
            yield from ((family, path) for path in paths[::step])


def find_bundled_fonts(work_directory: Path) -> Iterator[tuple[str, Path]]:
    """Yield the source files of bundled faces whose glyphs are all legible, one for a family."""
    collection, paths_by_family = Collection(), defaultdict(list)
    paths_by_name = {
        path.name: path for path in sorted(work_directory.glob("*/**/*.[otp][tf][fb]"))
    }
    for face in collection.faces.values():
        path = paths_by_name.get(collection.file_names[face.id])
        if path and face.id not in collection.excluded_chars:
            paths_by_family[face.family].append(path)
    for family, paths in sorted(paths_by_family.items()):
        if COMMON_BUNDLED_FAMILIES.match(family):
            yield from (("common", path) for path in paths)
            continue
        path = paths[len(paths) // 2]
        # Type 1 files are mostly TeX's optical sizes and encodings of one design, as is DRM.
        is_distinct = path.suffix != ".pfb" and not family.startswith("drm")
        if is_distinct and path.stat().st_size <= MAX_BUNDLED_FILE_BYTES:
            yield family, path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("google_fonts", "work_directory", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    fonts = [
        *find_google_fonts(arguments.google_fonts),
        *find_bundled_fonts(arguments.work_directory),
    ]
    words = {
        language: [
            word for word in wordfreq.top_n_list(language, count) if set(word) <= set(ALPHABET)
        ]
        for language, count in WORD_COUNTS.items()
    }
    with zipfile.ZipFile(arguments.output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("words.json", json.dumps(words))
        for family, path in dict.fromkeys(fonts):
            archive.write(path, f"fonts/{family.replace('/', '')}/{path.name}")


if __name__ == "__main__":
    main()
