"""The labels file: a table of image paths and labels, typed by hand or saved by a spreadsheet.

A header's names select the two columns. Without a header, the label is beside the path. A row is
skipped only if it is blank, a title or a header: a row with a bad path is returned, so that the
caller reports it.
"""

import csv
import glob
import itertools
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_LABELS_BYTES
from fontnet.imaging.decode import is_image_suffix

_DELIMITERS = "\t,;|"
_MAX_LEADING_RECORDS = 1000
"""The header or the first image must be among this many non-blank records."""
_PATH_HEADINGS = ("path", "filepath", "imagepath", "file", "filename", "image", "picture", "img")
_LABEL_HEADINGS = ("label", "class", "character", "char", "symbol", "letter", "text")
"""Both are in order of precedence, in lower case without spaces or punctuation."""
_CELL_CONTENT = re.compile(r"[^\s,;|]")
_LINE = re.compile(r".*\n")
_PATH_SYNTAX = re.compile(r"[\d/\\]|\.\w")


class LabelRow(NamedTuple):
    line_number: int
    name: str
    """The path as it is written in the file."""
    path: Path
    label: str


class _Record(NamedTuple):
    line_number: int
    cells: list[str]

    def get_cell(self, column: int) -> str:
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def list_filled_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


class _Layout(NamedTuple):
    path_column: int
    label_column: int
    header: _Record | None
    """It and the records above it are not data."""


def read_labels(labels_path: Path) -> list[LabelRow]:
    """Return a row for each image. Of several rows for one image, the last is the correction.

    Raises
    ------
    FontnetError
        If the file is not Unicode, its columns are ambiguous, or a row lacks a path or a label.
    """
    text = _read_text(labels_path)
    for delimiter in _DELIMITERS:
        records = _parse_records(text, delimiter)
        leading_records = [*itertools.islice(records, _MAX_LEADING_RECORDS)]
        if layout := _detect_layout(labels_path, leading_records):
            break
    else:
        raise FontnetError(f"{labels_path.name} has no row of an image's path, a tab and a label")
    rows_by_path: dict[str, LabelRow] = {}
    for record in itertools.chain(leading_records, records):
        if not _is_heading(record, layout, is_leading=not rows_by_path):
            row = _parse_row(labels_path, record, layout)
            rows_by_path[os.path.normcase(os.path.normpath(row.path))] = row
    if not rows_by_path:
        raise FontnetError(f"{labels_path.name} has no row below its header")
    return [*rows_by_path.values()]


def _read_text(labels_path: Path) -> str:
    """Return the file's text, with every line ended by a line feed."""
    try:
        if labels_path.stat().st_size > MAX_LABELS_BYTES:
            raise TooLargeError(f"{labels_path.name} is larger than {MAX_LABELS_BYTES // 10**6} MB")
        data = labels_path.read_bytes()
    except OSError as error:
        raise FontnetError(f"cannot read {labels_path}: {error.strerror}") from error
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        # A few labels are too little text to identify a legacy code page.
        line_number = data.count(b"\n", 0, error.start) + 1
        raise FontnetError(
            f"{labels_path.name}, line {line_number}: not Unicode; "
            "save it as UTF-8 or as Unicode text"
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") + "\n"


def _parse_records(text: str, delimiter: str) -> Iterator[_Record]:
    """Yield the non-blank records, with their cells stripped. Blank rows take no memory."""
    start, end, line_number = 0, 0, 1
    while content := _CELL_CONTENT.search(text, end):
        previous_start, start = start, text.rfind("\n", 0, content.start()) + 1
        line_number += text.count("\n", previous_start, start)
        cells, end = _parse_record(text, start, delimiter)
        if any(cells := [cell.strip() for cell in cells]):
            yield _Record(line_number, cells)


def _parse_record(text: str, start: int, delimiter: str) -> tuple[list[str], int]:
    """Return the cells of the record at `start`, and the offset after it.

    A hand-typed label may be or begin with a quotation mark. So a line is read without quoting if
    it is invalid CSV, or if its quoted cell would contain the row of another image.
    """
    lines: list[str] = []

    def read_lines() -> Iterator[str]:
        quote_count = 0
        for line in _LINE.finditer(text, start):
            first_cell, has_delimiter, _ = line[0].partition(delimiter)
            if lines and has_delimiter and _has_image_suffix(first_cell.strip()):
                return
            lines.append(line[0])
            quote_count += line[0].count('"')
            # The csv module rejects spaces after a closing quotation mark.
            yield line[0] if quote_count % 2 else line[0].rstrip(" \n")

    try:
        reader = csv.reader(read_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
        return next(reader), start + sum(map(len, lines))
    except csv.Error:
        return lines[0].split(delimiter), start + len(lines[0])


def _detect_layout(labels_path: Path, records: list[_Record]) -> _Layout | None:
    """Return None if `records` have neither a header nor an image beside another cell."""
    preamble: list[_Record] = []
    for record in records:
        if len(record.cells) < 2:
            continue
        for column in record.list_filled_columns():
            name = record.cells[column]
            if _has_image_suffix(name) or (
                column == 0 and _is_file(_resolve_path(labels_path, name))
            ):
                return _choose_columns(labels_path, preamble, record, column)
        preamble.append(record)
    for record in preamble:
        path_column = _find_heading(record, _PATH_HEADINGS)
        label_column = _find_heading(record, _LABEL_HEADINGS)
        if path_column is not None and label_column is not None:
            return _Layout(path_column, label_column, record)
    return None


def _choose_columns(
    labels_path: Path, preamble: list[_Record], first_image: _Record, path_column: int
) -> _Layout:
    """`first_image` has an image in `path_column`, and `preamble` are the records above it."""
    header = _find_header(labels_path, preamble, path_column)
    if header:
        named_column = _find_heading(header, _PATH_HEADINGS)
        if named_column is not None and _has_image_suffix(first_image.get_cell(named_column)):
            path_column = named_column
        label_column = _find_heading(header, _LABEL_HEADINGS, path_column)
        if label_column is not None:
            return _Layout(path_column, label_column, header)
    record = header or first_image
    others = [column for column in record.list_filled_columns() if column != path_column]
    if len(others) == 1 and (header or others[0] < path_column):
        return _Layout(path_column, others[0], header)
    if header or (others and others[0] < path_column):
        raise FontnetError(
            f"{labels_path.name}, line {record.line_number}: the label could be in any of "
            f"{len(others)} columns; add a header that names one of them 'label'"
        )
    return _Layout(path_column, path_column + 1, None)


def _find_header(labels_path: Path, preamble: list[_Record], path_column: int) -> _Record | None:
    """Return the record with known headings, or else the only one that cannot be a bad path."""
    records = [record for record in preamble if len(record.list_filled_columns()) > 1]
    for record in records:
        path_heading = _Record(0, [record.get_cell(path_column)])
        if _find_heading(path_heading, _PATH_HEADINGS) is not None:
            return record
    for record in records:
        name = record.get_cell(path_column)
        if _PATH_SYNTAX.search(name) or any(labels_path.parent.glob(f"{glob.escape(name)}.*")):
            continue
        has_label_heading = _find_heading(record, _LABEL_HEADINGS) is not None
        has_short_label = len(record.get_cell(path_column + 1)) == 1
        if has_label_heading or (len(records) == 1 and not has_short_label):
            return record
    return None


def _find_heading(
    record: _Record, headings: tuple[str, ...], excluded_column: int | None = None
) -> int | None:
    columns = {
        re.sub(r"[\W_]", "", cell.casefold()).removesuffix("s"): column
        for column, cell in reversed([*enumerate(record.cells)])
        if column != excluded_column
    }
    names = (heading.removesuffix("s") for heading in headings)
    return next((columns[name] for name in names if name in columns), None)


def _is_heading(record: _Record, layout: _Layout, is_leading: bool) -> bool:
    """Return whether `record` is a title, the header, or a repetition of the header."""
    if header := layout.header:
        return record.line_number <= header.line_number or record.cells == header.cells
    is_single_cell = len(record.list_filled_columns()) == 1
    return is_leading and is_single_cell and not any(map(_has_image_suffix, record.cells))


def _parse_row(labels_path: Path, record: _Record, layout: _Layout) -> LabelRow:
    name, label = record.get_cell(layout.path_column), record.get_cell(layout.label_column)
    if not (name and label):
        missing = "label" if name else "path"
        raise FontnetError(f"{labels_path.name}, line {record.line_number}: there is no {missing}")
    path = _resolve_path(labels_path, name)
    label = unicodedata.normalize("NFC", label).replace("\N{NO-BREAK SPACE}", " ")
    return LabelRow(record.line_number, name, path, label)


def _resolve_path(labels_path: Path, name: str) -> Path:
    """Find `name` beside `labels_path`, whatever its path separators and Unicode normalization."""
    forms = [unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")]
    paths = [labels_path.parent / form for form in (name, *forms)]
    return next(filter(_is_file, paths), paths[0])


def _has_image_suffix(name: str) -> bool:
    return is_image_suffix(name[name.rfind(".") :].lower())


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A title can exceed the maximum length of a file name.
        return False
