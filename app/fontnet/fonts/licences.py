"""What a font's notices say about its licence, its reserved names and deriving from it."""

import re
from collections.abc import Iterable

PUBLIC_DOMAIN = "Public domain"
# In order: a notice that offers a choice is named for the first that it mentions here.
_LICENCE_PATTERNS = {
    "OFL-1.1": r"open\s*font\s+licen[sc]e|\bOFL\b",
    "Apache-2.0": r"apache(\s+software)?\s+licen[sc]e|apache\.org/licenses",
    "Ubuntu Font Licence": r"ubuntu\s+font\s+licen[sc]e",
    "GUST Font License": r"GUST[\s-]+font[\s-]+licen[sc]e",
    "ParaType Free Font License": r"paratype\s+(ltd\.?\s+)?free\s+font\s+licen[sc]",
    "IPA": r"IPA\s+font\s+licen[sc]e",
    "Arphic": r"arphic\s+public\s+licen[sc]e",
    "LPPL": r"latex\s+project\s+public\s+licen[sc]e|\bLPPL\b",
    "AGPL": r"affero|\bAGPL",
    "LGPL": r"lesser\s+general\s+public|\bLGPL",
    "GPL": r"general\s+public\s+licen[sc]e|\bGPL",
    "Bitstream Vera": r"bitstream\s+vera|fonts\s+are\s+(\(c\)|©)\s+bitstream"
    r"|bitstream[\s\S]*dejavu\s+changes",
    "MIT": r"\bMIT\s+licen[sc]e",
    # A dedication of the font itself, as opposed to any mention of the phrase.
    PUBLIC_DOMAIN: r"\bCC0\b|^\W*public\s+domain(\s+fonts?)?\W*$"
    r"|\b(fonts?|typefaces?|software|work|file)\s+(is|are|has\s+been)\s+(\w+\s+){0,5}public\s+domain"
    r"|\b(released|placed|dedicated|put)\s+(\w+\s+){0,4}public\s+domain",
}
_CLAUSE_BOUNDARY = re.compile(r"[.;,:](\s|$)|\bbut\b|\n\n")
_NEGATION = re.compile(r"\b(not|never|neither|nor|no\s+longer|unlike)\b|n't\b", re.IGNORECASE)
# "You may not use this file except in compliance with the Apache License" grants the licence.
_EXCEPTION = re.compile(r"\b(except|unless|other\s+than|any\s+other)\b", re.IGNORECASE)
_DERIVED_FROM = re.compile(r"\b(based\s+on|derived\s+from|changes|portions)\b", re.IGNORECASE)
_RESERVED_NAMES = re.compile(
    r"reserved\s+font\s+names?\s*(?:is|are)?\s*:?\s*"
    r"(.+?)(?:\.(?=\s|$)|\n\s*\n|\n(?=[A-Z])|\s+this\s+font\b|\s+licensed\b|$)",
    re.IGNORECASE | re.DOTALL,
)
_QUOTES = "\"'“”«»\u2018\u2019"
_QUOTED = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]")
_FS_TYPE_PERMISSIONS, _FS_TYPE_RESTRICTED, _FS_TYPE_FLAGS = 0x000E, 0x0002, 0x0300


def detect_licence(notices: str) -> str:
    """Return the short name of the licence that `notices` grant, or "" if none is recognised."""
    for name, pattern in _LICENCE_PATTERNS.items():
        for match in re.finditer(pattern, notices, re.IGNORECASE | re.MULTILINE):
            clause = _CLAUSE_BOUNDARY.split(notices[: match.start()])[-1] + match[0]
            is_negated = _NEGATION.search(clause) and not _EXCEPTION.search(clause)
            if not is_negated and not (name == PUBLIC_DOMAIN and _DERIVED_FROM.search(clause)):
                return name
    return ""


def find_reserved_names(notices: str) -> list[str]:
    """Return the Reserved Font Names that the copyright statements in `notices` declare."""
    names: list[str] = []
    for match in _RESERVED_NAMES.finditer(notices):
        # The text of the OFL itself defines the term, and does not follow "with".
        if re.search(r"(\bwith(\s+the)?|[,.(]|^)\s*$", notices[: match.start()], re.IGNORECASE):
            names += _QUOTED.findall(match[1]) or re.split(r",|\band\b", match[1])
    stripped = (" ".join(name.split()).strip(" .,()<>") for name in names)
    return [*filter(None, dict.fromkeys(stripped))]


def is_embedding_restricted(fs_type: int) -> bool:
    """Return whether an OS/2 fsType forbids modifying the font without its owner's permission."""
    return fs_type & _FS_TYPE_PERMISSIONS == _FS_TYPE_RESTRICTED


def combine_fs_types(fs_types: Iterable[int]) -> int:
    """Return the fsType of a font derived from others: the most restrictive of theirs."""
    permissions, flags = set(), 0
    for fs_type in fs_types:
        # Of several permission bits in one font, the highest, which is least restrictive, applies.
        permissions.add(1 << (fs_type & _FS_TYPE_PERMISSIONS).bit_length() >> 1)
        flags |= fs_type & _FS_TYPE_FLAGS
    return min(permissions - {0}, default=0) | flags
