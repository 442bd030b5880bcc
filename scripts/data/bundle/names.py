"""Each face's real family and style.

The rules, in order:

1. A Type 1 font is described by its full name, and any other by its family and style names.
2. Trailing style words move from the family to the style, unless Google Fonts has that family.
3. A name that a packager mangled to avoid a Reserved Font Name, such as 0swald or Crlt, becomes the
   Google Fonts family with the same consonants, if the package is named after that family.
4. Abbreviations are expanded, and style words are sorted: width, weight, variant, slope, size.

`names.tsv` overrides them, mostly for fonts that are named only by TeX's file codes. The first row
of a package whose pattern matches the derived family or the file's stem applies. Its family and
style are `re` templates, and empty ones keep what was derived. In a style, `*` is the derived style
and `<codes>` decodes TeX's suffixes, such as `bxit10`.
"""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fontnet.fonts.reader import is_symbol_font_name
from fontnet.glyphs.model import Face
from fontnet.glyphs.style_names import split_words
from scripts.data.bundle.candidates import Candidate
from scripts.data.bundle.packages import FONTSOURCE_SCOPE

_WIDTHS = (
    *("UltraCondensed", "ExtraCondensed", "SemiCondensed", "Condensed", "Narrow"),
    *("SemiExpanded", "Expanded", "Extended"),
)
_CSS_WEIGHTS = (
    *("Thin", "ExtraLight", "Light", "Regular", "Medium"),
    *("SemiBold", "Bold", "ExtraBold", "Black"),
)
_WEIGHTS = (*_CSS_WEIGHTS, "Hairline", "UltraLight", "SemiLight", "Book", "Demi", "Heavy", "Ultra")
_SLOPES = ("Upright", "Italic", "Oblique", "Slanted")
_STYLE_WORDS = {word.lower(): word for word in (*_WIDTHS, *_WEIGHTS, *_SLOPES)} | {
    **dict.fromkeys(("normal", "reg", "rg"), "Regular"),
    **dict.fromkeys(("cond", "cnd", "cd"), "Condensed"),
    **dict.fromkeys(("lt", "lite"), "Light"),
    **{"bol": "Bold", "med": "Medium", "hv": "Heavy", "ita": "Italic", "obl": "Oblique"},
    **{"slant": "Slanted", "expd": "Expanded", "ext": "Extended", "ex": "Extended"},
    **{"semicond": "SemiCondensed", "semiexpd": "SemiExpanded", "semibd": "SemiBold"},
    **{"extralt": "ExtraLight", "demibold": "Demi"},
}
_VARIANT_WORDS = {
    **{"Dunh": "Dunhill", "Prop": "Proportional", "Quot": "Quotation"},
    **{"Unsl": "Unslanted", "Peson": "Person"},
}
_TEX_CODES = {
    **{
        "bx": "Bold Extended",
        "b": "Bold",
        "l": "Light",
        "r": "",
        "m": "",
        "n": "",
        "doz": "Dozenal",
    },
    **{"bf": "Bold", "u": "Upright", "c": "Small Caps", "j": "Old Style Figures"},
    **{"ss": "Sans", "tt": "Typewriter"},
    **{"it": "Italic", "i": "Italic", "ui": "Upright Italic", "sl": "Slanted", "o": "Oblique"},
    **{"csc": "Small Caps", "sc": "Small Caps", "tc": "Titling Caps", "x": "Extended"},
    **{"mi": "Math Italic", "mia": "Math Alphabets", "sy": "Math Symbols"},
    **{"syb": "Math Blackboard", "syd": "Math Script", "ex": "Math Extension"},
    **{"exa": "Math Extension", "figs": "Superior Figures", "inf": "Inferior Figures"},
    **{"grk": "Greek", "sym": "Symbols"},
}
_TEX_CODE = re.compile("|".join([*sorted(_TEX_CODES, key=len, reverse=True), r"\d+"]))
_LOOKALIKE_DIGITS = str.maketrans("03", "oe")
_GOOGLE_CATEGORIES = {"sans-serif": "sans", "monospace": "monospace", "handwriting": "script"}
"""Its "serif" includes slab serifs and its "display" blackletter, so those are left undeclared."""


class FaceNamer:
    """`google_categories` has the category of each family on Google Fonts."""

    def __init__(self, google_categories: dict[str, str]) -> None:
        self._google_categories = google_categories
        self._google_families = {normalize_name(family): family for family in google_categories}
        with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
            self._overrides = list(csv.DictReader(file, dialect="excel-tab", restval=""))

    def name_face(self, candidate: Candidate) -> Face:
        """Return the candidate's face with its real names and what Google Fonts says of it."""
        if candidate.package.name.startswith(FONTSOURCE_SCOPE):
            family, style = _read_fontsource_names(candidate.path)
        else:
            family, style = self._derive_names(candidate)
        borrows_letters = False
        for row in self._overrides:
            if row["package"] != candidate.package.name:
                continue
            matches = (re.fullmatch(row["pattern"], name) for name in (family, candidate.path.stem))
            if match := next(filter(None, matches), None):
                family = match.expand(row["family"]) or family
                style = match.expand(row["style"]).replace("*", style) or style
                style = re.sub(r"<([\w-]*)>", lambda codes: _decode_tex_codes(codes[1]), style)
                borrows_letters = bool(row["borrows_letters"])
                break
        style = _format_style(_split_style(style))
        is_on_google = family in self._google_categories
        return replace(
            candidate.face,
            family=family,
            style=style,
            google_fonts_family=family if is_on_google else "",
            category=_GOOGLE_CATEGORIES.get(self._google_categories.get(family, ""), ""),
            borrows_letters=borrows_letters or is_symbol_font_name(f"{family} {style}"),
        )

    def _derive_names(self, candidate: Candidate) -> tuple[str, str]:
        family, style = candidate.face.family, candidate.face.style
        if candidate.is_type_1 and candidate.full_name:
            family, style = _split_full_name(candidate)
        family_words, style_words = re.split(r"[\s_-]+", family.strip()), _split_style(style)
        while len(family_words) > 1 and not self._find_google_family(family_words):
            last_words = _split_style(family_words[-1])
            if not all(word in _STYLE_WORDS.values() for word in last_words):
                break
            family_words, style_words = family_words[:-1], last_words + style_words
        if len(family_words) < len(re.split(r"[\s_-]+", family.strip())):
            family = " ".join(family_words)
        family = (
            self._find_google_family(family_words)
            or self._find_unmangled_family(family, candidate.package.name)
            or family
        )
        # Some fonts state their weight or slope only in their file's name.
        stem_words = _split_style(candidate.path.stem.partition("-")[2])
        for group in (set(_WEIGHTS) - {"Regular"}, set(_SLOPES)):
            if group.isdisjoint(style_words):
                style_words += [word for word in stem_words if word in group]
        # Fonts converted from Type 1 call their regular weight Medium.
        if style_words == ["Medium"] and not re.search(
            "Med|500", candidate.postscript_name + candidate.full_name
        ):
            style_words = []
        return family, " ".join(word for word in style_words if word not in family)

    def _find_google_family(self, words: list[str]) -> str:
        return self._google_families.get(normalize_name("".join(words)), "")

    def _find_unmangled_family(self, family: str, package_name: str) -> str:
        consonants = _extract_consonants(family)
        matches = (
            google_family
            for key, google_family in self._google_families.items()
            if key.startswith(normalize_name(package_name))
            and _extract_consonants(key) == consonants
        )
        return next(matches, "")


def normalize_name(name: str) -> str:
    """Return `name` without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def _extract_consonants(name: str) -> str:
    return re.sub("[aeiou]", "", normalize_name(name).translate(_LOOKALIKE_DIGITS))


def _read_fontsource_names(path: Path) -> tuple[str, str]:
    family = json.loads((path.parents[1] / "metadata.json").read_bytes())["family"]
    weight, slope = path.stem.split("-")[-2:]
    return family, _CSS_WEIGHTS[int(weight) // 100 - 1] + " Italic" * (slope == "italic")


def _split_full_name(candidate: Candidate) -> tuple[str, str]:
    """Return a Type 1 font's family and style. Its PostScript name may add to the style."""
    key, full_name = normalize_name(candidate.face.family), candidate.full_name
    lengths = (n for n in range(len(full_name) + 1) if normalize_name(full_name[:n]) == key)
    length = next((n for n in lengths if not full_name[n : n + 1].islower()), len(full_name))
    family, style = full_name[:length], full_name[length:]
    if not style and normalize_name(candidate.postscript_name).startswith(key):
        suffix = _split_style(re.sub(r"[\W_]", "", candidate.postscript_name)[len(key) :])
        style = " ".join(word for word in suffix if word in _STYLE_WORDS.values())
    return family, style


def _split_style(style: str) -> list[str]:
    """Return the words of `style`, with compounds joined and abbreviations expanded."""
    words: list[str] = []
    for word in split_words(
        re.sub(r"(?<=[a-z])(?=\d)", " ", style.replace("Caps and Small ", "Small "))
    ):
        if words and (words[-1] + word).lower() in _STYLE_WORDS:
            word = words.pop() + word
        word = _STYLE_WORDS.get(word.lower()) or _VARIANT_WORDS.get(word) or word
        words += [word[0].upper() + word[1:]]
    return words


def _decode_tex_codes(codes: str) -> str:
    return " ".join(_TEX_CODES.get(code, code) for code in _TEX_CODE.findall(codes.lower()))


def _format_style(words: Iterable[str]) -> str:
    def get_rank(word: str) -> int:
        groups = (word in _WIDTHS, word in _WEIGHTS, word not in _SLOPES, True)
        return len(groups) if re.fullmatch(r"[\d.]+pt", word) else groups.index(True)

    sized = (re.sub(r"^([\d.]+?)(\.00)?(pt)?$", r"\1pt", word) for word in words)
    kept = dict.fromkeys(word for word in sized if word not in ("Regular", "Roman"))
    return " ".join(sorted(kept, key=get_rank)) or "Regular"
