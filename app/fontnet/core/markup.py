"""Keeping users' text as text in XML and HTML."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence

_INVALID_XML_CHARS = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def replace_invalid_xml_chars(text: str) -> str:
    """Replace the characters that XML cannot hold, even when escaped, with U+FFFD."""
    return _INVALID_XML_CHARS.sub("\ufffd", text)


def escape_markup(value: object) -> str:
    """Return `value` as text that is safe in an element or a quoted attribute."""
    return html.escape(replace_invalid_xml_chars(str(value)))


def format_html_table(caption: str, records: Sequence[Mapping[str, object]]) -> str:
    """Return an HTML table with a row a record, and the first record's keys as its header."""

    def format_row(tag: str, cells: Iterable[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape_markup(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = [format_row("th", record) for record in records[:1]]
    rows += [format_row("td", record.values()) for record in records]
    return f"<table><caption>{escape_markup(caption)}</caption>{''.join(rows)}</table>"
