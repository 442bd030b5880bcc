"""The weights and widths, on CSS's scales, that style names such as "SemiBold Condensed" state."""

import re
from functools import lru_cache

REGULAR_WEIGHT = 400
BOLD_WEIGHT = 700
NORMAL_WIDTH = 100

# The first pattern that matches counts, so compound names come before their last word.
_WEIGHT_PATTERNS = (
    (r"(extra|ultra|x) ?light", 200),
    (r"(semi|demi) ?light", 350),
    (r"(semi|demi) ?bold|demi(?! ?(condensed|expanded))", 600),
    (r"(extra|ultra|x) ?bold", 800),
    (r"(extra|ultra)? ?(black|heavy)", 900),
    (r"bold", BOLD_WEIGHT),
    (r"thin|hairline", 100),
    (r"light", 300),
    (r"medium", 500),
    (r"regular|normal|roman|book", REGULAR_WEIGHT),
)
_WIDTH_PATTERNS = (
    (r"ultra ?condensed", 50),
    (r"extra ?condensed|compressed", 62.5),
    (r"semi ?condensed", 87.5),
    (r"condensed|narrow", 75),
    (r"semi ?(expanded|extended)", 112.5),
    (r"extra ?(expanded|extended)", 150),
    (r"ultra ?(expanded|extended)", 200),
    (r"expanded|extended|wide", 125),
)


def split_words(name: str) -> list[str]:
    """Split `name` at separators and at changes of case: "BoldItalic-SC" has three words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-_,]", " ", name).split()


@lru_cache(4096)
def parse_weight(name: str) -> float | None:
    """Return the weight, from 100 to 900, that the words of `name` state, or None."""
    return _match_words(name, _WEIGHT_PATTERNS)


@lru_cache(4096)
def parse_width(name: str) -> float | None:
    """Return the width, in percent, that the words of `name` state, or None."""
    return _match_words(name, _WIDTH_PATTERNS)


def _match_words(name: str, patterns: tuple[tuple[str, float], ...]) -> float | None:
    words = " ".join(split_words(name)).lower()
    for pattern, value in patterns:
        if re.search(rf"\b({pattern})(italic|oblique)?\b", words):
            return value
    return None
