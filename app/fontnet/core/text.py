"""Converting the text that a user types to the characters that have glyphs."""

import unicodedata

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_TEXT_LENGTH

_INVISIBLE_CATEGORIES = ("Zs", "Zl", "Zp", "Cc", "Cf", "Cs")


def normalize_text(text: str) -> str:
    """Return `text` in NFC, the form that fonts map. Raise past `MAX_TEXT_LENGTH` characters."""
    if len(text) > MAX_TEXT_LENGTH:
        raise TooLargeError(f"the text is longer than {MAX_TEXT_LENGTH} characters")
    return unicodedata.normalize("NFC", text)


def is_visible_char(char: str) -> bool:
    """Return whether `char` leaves ink, unlike a space or a control character."""
    return unicodedata.category(char) not in _INVISIBLE_CATEGORIES


def extract_visible_chars(text: str) -> str:
    """Return the distinct visible characters in code point order. Raise if there are none."""
    chars = "".join(sorted(filter(is_visible_char, set(unicodedata.normalize("NFC", text)))))
    if not chars:
        raise FontnetError("the text has no visible character")
    return chars
