"""Derive data/languages.json from Google's gflanguages package (Apache-2.0).

pip download --no-deps gflanguages
python -m scripts.data.build_languages gflanguages-*.whl
"""

import argparse
import json
import re
import unicodedata
import zipfile
from pathlib import Path

from fontnet.core.paths import get_package_path
from fontnet.downloads.family_metadata import Message, get_field, parse_text_proto
from fontnet.glyphs.coverage import needs_glyph

SCRIPTS_WITH_OPTIONAL_MARKS = ("Latn", "Cyrl", "Grek", "Arab", "Hebr")
"""Their combining marks are precomposed with the letters, or are left out of ordinary text."""
OPTIONAL_CHARS = "ẞ◌"
"""Capital ß is listed for German, but SS is the usual spelling and few fonts have it."""


def expand_exemplars(exemplars: str) -> str:
    """Return the characters of a list such as "a b-d {ch}"."""

    def expand_range(match: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(match[1]), ord(match[2]) + 1)))

    return re.sub(r"[{}]", "", re.sub(r"([^\s{])-([^\s}])", expand_range, exemplars))


def is_common_syllable(char: str) -> bool:
    """Return False for the Hangul syllables outside KS X 1001, which most Korean fonts omit."""
    return not "가" <= char <= "힣" or len(char.encode("euc_kr")) == 2


def list_required_chars(language: Message) -> str:
    (exemplars,) = language.get("exemplar_chars", [{}])
    text = unicodedata.normalize("NFC", expand_exemplars(get_field(exemplars, "base")))
    if text and get_field(language, "script") not in SCRIPTS_WITH_OPTIONAL_MARKS:
        text += get_field(exemplars, "marks")
    return "".join(
        char
        for char in sorted(set(text))
        if needs_glyph(char) and char not in OPTIONAL_CHARS and is_common_syllable(char)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    with zipfile.ZipFile(parser.parse_args().wheel) as wheel:
        languages = [
            parse_text_proto(wheel.read(name).decode())
            for name in sorted(wheel.namelist())
            if name.startswith("gflanguages/data/languages/")
        ]
        (licence_name,) = (name for name in wheel.namelist() if name.endswith("/LICENSE.txt"))
        get_package_path("data/languages.LICENSE.txt").write_bytes(wheel.read(licence_name))
    languages.sort(key=lambda language: -int(get_field(language, "population") or 0))
    rows = [
        [get_field(language, "id"), get_field(language, "name"), chars]
        for language in languages
        if get_field(language, "historical") != "true" and (chars := list_required_chars(language))
    ]
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    get_package_path("data/languages.json").write_text(f"[\n{lines}\n]\n", "utf-8")
    print(f"{len(rows):,} languages")


if __name__ == "__main__":
    main()
