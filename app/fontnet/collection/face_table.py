"""Converting between Face objects and the rows that store them."""

import sqlite3
from collections import defaultdict
from typing import Any

from fontnet.collection.block_codec import pack_coverage, unpack_coverage
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import Face, Traits

_DETAIL_FIELDS = (
    *("content_digest", "glyph_count", "fs_type", "designer", "category", "google_fonts_family"),
)
"""The fields of Face that `face_detail` stores unconverted, in the order of its columns."""
_FACE_COLUMNS = (
    *("family", "style", "version"),
    *(f"{kind}_{trait}" for kind in ("declared", "measured") for trait in Traits._fields),
    *("space", "licence", "terms", "credit", "url"),
)


def read_faces(connection: sqlite3.Connection) -> dict[int, Face]:
    """Return every face by its row number."""
    phrases = dict(connection.execute("SELECT id, text FROM phrase"))
    coverages = {
        coverage_id: unpack_coverage(data)
        for coverage_id, data in connection.execute("SELECT id, data FROM coverage")
    }
    details: dict[int, dict[str, Any]] = defaultdict(dict)
    for number, coverage_id, *values, borrows_letters, tags_id in connection.execute(
        "SELECT * FROM face_detail"
    ):
        details[number] = dict(
            zip(_DETAIL_FIELDS, values, strict=True),
            coverage=coverages.get(coverage_id),
            borrows_letters=bool(borrows_letters),
            tags=tuple(phrases[tags_id].splitlines()),
        )
    for alias_id, number in connection.execute("SELECT id, face FROM alias"):
        details[number]["alias_ids"] = (*details[number].get("alias_ids", ()), alias_id)

    faces = {}
    for row in connection.execute("SELECT * FROM face"):
        number, face_id, family, style, version, *traits, space, licence, terms, credit, url = row
        faces[number] = Face(
            id=face_id,
            family=family,
            style=style,
            version=version,
            declared=_make_traits(*traits[:4]),
            measured=_make_traits(*traits[4:]),
            space_advance=space,
            licence=licence,
            terms=phrases[terms],
            credit=phrases[credit],
            url=url,
            **details[number],
        )
    return faces


def _make_traits(
    weight: float | None, width: float | None, slant: float | None, monospace: int | None
) -> Traits:
    return Traits(weight, width, slant, None if monospace is None else bool(monospace))


class FaceTable:
    """Writes faces within one transaction, interning the values that many faces share."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._phrase_ids: dict[str, int] = dict(self._execute("SELECT text, id FROM phrase"))
        self._coverage_ids: dict[bytes, int] = dict(self._execute("SELECT data, id FROM coverage"))

    def intern_phrase(self, text: str) -> int:
        """Return the id of the `phrase` row for `text`, inserting it if necessary."""
        if text not in self._phrase_ids:
            self._phrase_ids[text] = self._insert_row("INSERT INTO phrase VALUES (NULL, ?)", text)
        return self._phrase_ids[text]

    def find_face(self, face_id: int) -> tuple[int, bytes] | None:
        """Return the row number and content digest (empty if unknown) of a stored face."""
        row = self._execute(
            "SELECT number, content_digest FROM face LEFT JOIN face_detail ON face = number"
            " WHERE id = ?",
            (face_id,),
        ).fetchone()
        return (row[0], row[1] or b"") if row else None

    def insert_face(self, face_id: int, face: Face) -> int:
        """Store `face` under `face_id`, and return its row number."""
        number = self._insert_row(
            f"INSERT INTO face VALUES (NULL, ?{', ?' * len(_FACE_COLUMNS)})",
            face_id,
            *self._make_face_row(face),
        )
        self._write_details(number, face)
        return number

    def update_face(self, number: int, face: Face) -> None:
        """Replace everything but the id of the face in row `number`."""
        assignments = ", ".join(f"{column} = ?" for column in _FACE_COLUMNS)
        self._execute(
            f"UPDATE face SET {assignments} WHERE number = ?", (*self._make_face_row(face), number)
        )
        self._write_details(number, face)

    def delete_unused_coverages(self) -> None:
        """Call it last: it invalidates the interned coverage ids."""
        self._execute(
            "DELETE FROM coverage WHERE id NOT IN"
            " (SELECT coverage FROM face_detail WHERE coverage IS NOT NULL)"
        )

    def _make_face_row(self, face: Face) -> tuple[object, ...]:
        return (
            *(face.family, face.style, face.version, *face.declared, *face.measured),
            *(face.space_advance, face.licence, self.intern_phrase(face.terms)),
            *(self.intern_phrase(face.credit), face.url),
        )

    def _write_details(self, number: int, face: Face) -> None:
        row = (
            number,
            None if face.coverage is None else self._intern_coverage(face.coverage),
            *(getattr(face, field) for field in _DETAIL_FIELDS),
            face.borrows_letters,
            self.intern_phrase("\n".join(face.tags)),
        )
        self._execute(f"INSERT OR REPLACE INTO face_detail VALUES (?{', ?' * (len(row) - 1)})", row)
        for alias_id in face.alias_ids:
            self._execute("INSERT OR REPLACE INTO alias VALUES (?, ?)", (alias_id, number))

    def _intern_coverage(self, coverage: Coverage) -> int:
        data = pack_coverage(coverage)
        if data not in self._coverage_ids:
            self._coverage_ids[data] = self._insert_row(
                "INSERT INTO coverage VALUES (NULL, ?)", data
            )
        return self._coverage_ids[data]

    def _insert_row(self, statement: str, *values: object) -> int:
        row_id = self._execute(statement, values).lastrowid
        assert row_id is not None
        return row_id
