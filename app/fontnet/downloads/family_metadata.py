"""The families of a google/fonts checkout or zip, as METADATA.pb and tags/ describe them."""

import codecs
import csv
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from statistics import fmean
from typing import Any, NamedTuple

from fontnet.collection.records import Source
from fontnet.core.errors import FontnetError
from fontnet.fonts.formats import FONT_SUFFIXES
from fontnet.ingest.archives import SourceFetcher
from fontnet.ingest.discovery import find_sources

type Message = dict[str, list[Any]]
"""A protobuf message: for each field its values, which are strings or messages."""

_METADATA_NAME = "METADATA.pb"
_MAX_METADATA_BYTES = 50 * 10**6
_LICENCES_BY_DIRECTORY = {"ofl": "OFL-1.1", "apache": "Apache-2.0", "ufl": "Ubuntu Font Licence"}
_LICENCE_DIRECTORIES = {"OFL": "ofl", "APACHE2": "apache", "UFL": "ufl"}
_CATEGORIES = {
    "SANS_SERIF": "sans",
    "SERIF": "serif",
    "DISPLAY": "display",
    "HANDWRITING": "script",
    "MONOSPACE": "monospace",
}
_MIN_TAG_SCORE = 50
"""Out of 100."""
_SYMBOL_FAMILY = re.compile(r"\b(Math|Icons|Symbols|Emoji|Music)\b")
_TOKEN = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}]|[^\s{}:,;\[\]"'#]+""")


class FamilyFile(NamedTuple):
    source: Source
    weight: int | None
    """As METADATA.pb declares it; None if the file is not listed there."""
    is_italic: bool


@dataclass(frozen=True)
class Family:
    directory: PurePath
    """Such as ofl/lato."""
    files: list[FamilyFile]
    licence: str
    name: str = ""
    """Empty if the directory has no METADATA.pb. Such a family is not on fonts.google.com."""
    designer: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    """Highest score first."""
    is_symbol_font: bool = False


def read_families(location: Path) -> list[Family]:
    """Return the families in a zip or a checkout, or raise FontnetError if it has none."""
    sources_by_directory: dict[PurePath, dict[str, Source]] = defaultdict(dict)
    tag_sources = []
    for item in find_sources([location]):
        if not isinstance(item, Source):
            if item.source.path.samefile(location) and not item.source.member:
                raise FontnetError(f"cannot read {location.name}: {item.error}")
        elif (directory := item.inner_path.parent).parent.name in _LICENCES_BY_DIRECTORY:
            sources_by_directory[PurePath(*directory.parts[-2:])][item.name] = item
        elif item.inner_path.full_match("**/tags/all/families.csv"):
            tag_sources.append(item)
    with SourceFetcher() as fetcher:
        tags = _parse_tags("\n".join(_read_text(fetcher, source) for source in tag_sources))
        families = []
        for directory, sources in sources_by_directory.items():
            source = sources.get(_METADATA_NAME)
            metadata = parse_text_proto(_read_text(fetcher, source)) if source else {}
            families.append(_make_family(directory, sources, metadata, tags))
    if not (families := [family for family in families if family.files]):
        raise FontnetError(
            f"{location.name} is not a zip or checkout of google/fonts:"
            " it has no fonts under ofl/, apache/ or ufl/"
        )
    return families


def parse_text_proto(text: str) -> Message:
    """Parse protobuf's text format. Numbers and enum values are returned as strings."""
    root: Message = {}
    open_messages, field = [root], ""
    previous_strings: list[Any] = []
    for token in _TOKEN.findall(text):
        is_string = token[0] in "\"'"
        if token[0] == "#":
            continue
        if token == "}":
            open_messages = open_messages[:-1] or [root]
            field = ""
        elif field:
            values = open_messages[-1].setdefault(field, [])
            values.append({} if token == "{" else _unquote_literal(token) if is_string else token)
            if token == "{":
                open_messages.append(values[-1])
            field, previous_strings = "", values if is_string else []
        elif is_string:
            if previous_strings:  # Adjacent string literals are one value.
                previous_strings[-1] += _unquote_literal(token)
        else:
            field = token
    return root


def get_field(message: Message, field: str) -> str:
    """Return the last string value of `field`, or "" if it has none."""
    return next((value for value in message.get(field, [])[::-1] if isinstance(value, str)), "")


def _unquote_literal(literal: str) -> str:
    """Escapes stand for bytes of UTF-8."""

    def decode_escape(match: re.Match[bytes]) -> bytes:
        if match[1][:1] in b"\"'\\?":
            return match[1]
        if match[1][:1] == b"u":
            return chr(int(match[1][1:], 16)).encode(errors="replace")
        return codecs.decode(match[0], "unicode_escape").encode("latin-1")

    pattern = rb"""\\([0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[abfnrtv"'\\?])"""
    return re.sub(pattern, decode_escape, literal[1:-1].encode()).decode(errors="replace")


def _read_text(fetcher: SourceFetcher, source: Source) -> str:
    try:
        return fetcher.fetch_bytes(source, _MAX_METADATA_BYTES).decode("utf-8-sig", "replace")
    except FontnetError as error:
        raise FontnetError(f"cannot read {source.inner_path}: {error}") from error


def _parse_tags(text: str) -> dict[str, dict[str, float]]:
    """Return each family's tag scores. A row is the family, an optional position on its axes,
    the tag and a score. The scores of a tag at several positions are averaged."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with suppress(csv.Error):
        delimiter = max(",;\t", key=text.count)
        for row in csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True):
            with suppress(ValueError):  # A header or a blank line.
                family, *_, tag, score = filter(None, row)
                if not tag.startswith("/Quality/"):
                    value = float(score)
                    scores[family][tag].append(value)
    return {
        family: {tag: fmean(values) for tag, values in by_tag.items()}
        for family, by_tag in scores.items()
    }


def _make_family(
    directory: PurePath,
    sources: dict[str, Source],
    metadata: Message,
    scores_by_family: dict[str, dict[str, float]],
) -> Family:
    listed_files = {
        file_name: FamilyFile(
            sources[file_name],
            int(weight) if (weight := get_field(font, "weight")).isdecimal() else None,
            get_field(font, "style") == "italic",
        )
        for font in metadata.get("fonts", [])
        if isinstance(font, dict) and (file_name := get_field(font, "filename")) in sources
    }
    files = list(listed_files.values()) or [
        FamilyFile(source, None, False)
        for source in sources.values()
        if source.inner_path.suffix.lower() in FONT_SUFFIXES
    ]
    name = get_field(metadata, "name")
    scores = scores_by_family.get(name, {})
    tags = sorted((t for t in scores if scores[t] >= _MIN_TAG_SCORE), key=lambda t: -scores[t])
    licence_directory = _LICENCE_DIRECTORIES.get(get_field(metadata, "license"), directory.parts[0])
    return Family(
        directory=directory,
        files=files,
        licence=_LICENCES_BY_DIRECTORY[licence_directory],
        name=name,
        designer=get_field(metadata, "designer"),
        category=_choose_category(metadata, scores),
        tags=tuple(tags),
        is_symbol_font="SYMBOLS" in metadata.get("classifications", [])
        or bool(_SYMBOL_FAMILY.search(name)),
    )


def _choose_category(metadata: Message, scores: dict[str, float]) -> str:
    """Google Fonts has no category for slab or blackletter; its stroke and tags give those."""

    def get_top_score(*prefixes: str) -> float:
        return max((score for tag, score in scores.items() if tag.startswith(prefixes)), default=0)

    category = _CATEGORIES.get(get_field(metadata, "category"), "")
    if get_top_score("/Theme/Blackletter") > max(_MIN_TAG_SCORE, get_top_score("/Sans", "/Serif")):
        return "blackletter"
    is_slab = get_field(metadata, "stroke") == "SLAB_SERIF" or get_top_score("/Slab") >= max(
        _MIN_TAG_SCORE, get_top_score("/Serif")
    )
    return "slab" if is_slab and category == "serif" else category
