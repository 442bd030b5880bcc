"""Build the bundled stroke templates.

    python -m scripts.data.build_stroke_templates WORK_DIRECTORY

Han characters come from the medians in hanzi-writer-data, and kana and the Jōyō kanji that it lacks
from KanjiVG. Latin letters and digits come from the single-line Hershey fonts and three bundled
faces, and the forms that those lack are defined here.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from fontnet.api.collection import Collection
from fontnet.core.paths import get_package_path
from fontnet.glyphs.codec import decode_shape
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.strokes.bundled import TEMPLATES_PATH
from fontnet.strokes.geometry import compute_lengths
from fontnet.strokes.parameter_tying import tie_components
from fontnet.strokes.segments import find_segments
from fontnet.strokes.template_extraction import extract_image_template, extract_pen_template
from fontnet.strokes.templates import (
    Stroke,
    Template,
    TemplateSet,
    assign_components,
    create_template,
)
from scripts.data import kanjivg
from scripts.data.download_packages import fetch_debian_package, fetch_npm_package

PRINTED_FACES = ("Noto Sans Regular", "Noto Serif Regular", "Noto Serif Italic")
EXTRA_FORMS = [
    ("a", "~1,2 4,0 7,1 8,4 8,12|~8,5 3,6 0,9 3,12 8,9"),
    ("g", "~4,0 1,3 4,6 7,3 4,0|6,1 9,0|~2,6 1,8 6,9 8,11 4,14 0,12 2,9"),
    ("I", "0,0 6,0|3,0 3,12|0,12 6,12"),
    ("J", "2,0 9,0|~6,0 6,6 6,9 3,12 0,9"),
    ("G", "~9,2 5,0 1,3 0,7 4,12 9,9|5,7 9,7 9,12"),
    ("M", "0,12 0,0 5,7 10,0 10,12"),
    ("l", "~0,0 0,4 0,8 1,11.5 3,12"),
    ("t", "3,0 3,12|0,4 6,4"),
    ("y", "~0,0 0,4 3,7 7,4|~7,0 7,5 7,10 4,13 1,12"),
    ("1", "0,3 4,0 4,12|0,12 8,12"),
    ("3", "0,0 7,0 3,5|~3,5 7,7 7,10 4,12 0,10"),
    ("4", "1,0 0,8 9,8|7,0 7,12"),
    ("7", "0,0 8,0 3,12|2,6 8,6"),
    ("9", "~7,2 4,0 0,3 3,6 7,3|7,1 7,12"),
    ("Z", "0,0 8,0 0,12 8,12|1,6 7,6"),
]
"""Strokes are separated by "|". One that begins with "~" is a cubic spline through its points."""
HOMOGLYPHS = dict(zip("カロエニタトハノヘベペ𠮟", "力口工二夕卜八丿へべぺ叱", strict=True))
"""Each key gets the template of its value, since handwriting does not distinguish the two."""
_MAX_SERIF_LENGTH, _MIN_SERIF_TURN = 70, 28
"""In the medians' units, of which a character has 1,024, and in degrees."""
_SPLINE_SAMPLE_COUNT = 40
_HERSHEY_HEADER_LENGTH, _HERSHEY_PEN_UP = 10, " R"


def remove_entry_serif(median: Stroke) -> Stroke:
    """Drop the short, turned start that a brush makes where it lands, and a pen does not."""
    distances = compute_lengths(median - median[0])
    is_beyond = distances > 2 * _MAX_SERIF_LENGTH
    if not is_beyond.any():
        return median
    ahead = int(is_beyond.argmax())
    for corner in range(ahead - 1, 0, -1):
        entry, body = (
            complex(*(median[corner] - median[0])),
            complex(*(median[ahead] - median[corner])),
        )
        if (
            0 < abs(entry) < _MAX_SERIF_LENGTH
            and abs(np.angle(body / entry, deg=True)) > _MIN_SERIF_TURN
        ):
            return median[corner:]
    return median


def read_han_templates(directory: Path) -> Iterator[Template]:
    for path in sorted(directory.glob("?.json")):
        data = json.loads(path.read_bytes())
        strokes = [(np.array(median) * (1, -1)).astype(np.float32) for median in data["medians"]]
        strokes = [*map(remove_entry_serif, strokes)]
        components = assign_components(strokes, data.get("radStrokes", ()))
        yield create_template(path.stem, strokes, components)


def read_japanese_template(directory: Path, char: str) -> Template:
    strokes = kanjivg.read_strokes(directory, char)
    paths = [stroke.points for stroke in strokes]
    if char in kanjivg.KANA:
        return extract_pen_template(char, paths)
    radical = [index for index, stroke in enumerate(strokes) if stroke.is_radical]
    return create_template(char, paths, assign_components(paths, radical))


def read_hershey_templates(path: Path) -> Iterator[Template]:
    """Parse a .jhf file: a line for each glyph from the space on, and two bytes for each point."""
    for code, line in enumerate(path.read_text("ascii").splitlines(), ord(" ")):
        if chr(code) in LETTERS_AND_DIGITS:
            runs = line[_HERSHEY_HEADER_LENGTH:].split(_HERSHEY_PEN_UP)
            strokes = [np.array([*run.encode()], np.float32).reshape(-1, 2) for run in runs]
            yield create_template(chr(code), strokes, [0] * len(strokes))


def parse_template(label: str, notation: str) -> Template:
    """Parse an entry of EXTRA_FORMS."""
    strokes = []
    for text in notation.split("|"):
        points = np.array([point.split(",") for point in text.lstrip("~").split()], np.float32)
        if text.startswith("~"):
            parameters = np.linspace(0, len(points) - 1, _SPLINE_SAMPLE_COUNT)
            points = CubicSpline(range(len(points)), points)(parameters)
        strokes.append(points)
    return create_template(label, strokes, [0] * len(strokes))


def extract_printed_templates() -> Iterator[Template]:
    collection = Collection()
    for face in collection.faces.values():
        if face.name in PRINTED_FACES and collection.file_names[face.id].endswith(".ttf"):
            for char, glyph in collection.read_face_glyphs(face.id).items():
                coverage = decode_shape(glyph.shape).astype(np.float32)
                yield extract_image_template(char, find_segments(coverage))


def main(work_directory: Path) -> None:
    work_directory.mkdir(exist_ok=True)
    hanzi_directory = fetch_npm_package("hanzi-writer-data", "2", work_directory)
    hershey_directory = fetch_debian_package("hershey-fonts-data", work_directory) / "usr/share"
    kanjivg_directory = kanjivg.fetch_kanjivg(work_directory)
    han = {template.label: template for template in read_han_templates(hanzi_directory)}
    missing_kanji = sorted({*kanjivg.fetch_joyo_kanji(work_directory), "々"} - han.keys())
    for char in (*missing_kanji, *kanjivg.KANA):
        han[char] = read_japanese_template(kanjivg_directory, char)
    han |= {char: han[original]._replace(label=char) for char, original in HOMOGLYPHS.items()}
    latin = [
        *read_hershey_templates(hershey_directory / "hershey-fonts/futural.jhf"),
        *read_hershey_templates(hershey_directory / "hershey-fonts/cursive.jhf"),
        *(parse_template(*form) for form in EXTRA_FORMS),
        *extract_printed_templates(),
    ]
    latin.sort(key=lambda template: template.label)
    templates = tie_components(TemplateSet.from_templates([*han.values(), *latin]))
    templates.write_file(TEMPLATES_PATH)
    print(
        f"{len(templates.labels):,} templates, {len(templates.tie_groups):,} strokes, "
        f"{len(templates.component_names):,} tie groups"
    )
    for name, source in (
        ("Arphic", hanzi_directory / "ARPHICPL.TXT"),
        ("Hershey", hershey_directory / "doc/hershey-fonts-data/copyright"),
        ("KanjiVG", next(kanjivg_directory.rglob("COPYING"))),
    ):
        shutil.copy(source, get_package_path(f"data/licences/{name}.txt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
