"""The commands that list and remove the faces of a collection."""

from pathlib import Path

import click

from fontnet.api.paths import expand_home
from fontnet.cli.application import app, collection_option, json_option
from fontnet.cli.output import format_count, print_json, print_line
lazy from fontnet.api.collection import Collection
lazy from fontnet.api.user_fonts import find_faces_to_remove, remove_faces
lazy from fontnet.collection.query import find_faces

_DUPLICATE_KIND_LABELS = {
    "identical": "identical files",
    "containers": "one font in different formats",
    "versions": "different versions",
}

_user_collection_option = click.option(
    "--collection", "-c", type=expand_home, metavar="FILE", required=True, help="A collection."
)


@app.command("faces")
@click.argument("words", nargs=-1, help="Words of a name or a file name, or a category.")
@collection_option
@json_option
def run_faces(words: tuple[str, ...], collection: Path | None, as_json: bool) -> None:
    """List or search the faces of a collection."""
    opened = Collection(collection)
    records_by_id = {record["id"]: record for record in opened.to_records()}
    records = [records_by_id[face.id] for face in find_faces(opened, " ".join(words))]
    if as_json:
        for record in records:
            print_json(record)
        return
    # Not print_table, which takes a second for each 2,500 rows.
    for record in records:
        columns = f"{record['id']:<15}  {record['name']:<40}  {record['licence']:<10}"
        print_line(f"{columns}  {record['file']}")
    print_line(f"{len(records):,} of {format_count(len(opened.faces), 'face')} in {opened.name}.")


@app.command("duplicates")
@_user_collection_option
@json_option
def run_duplicates(collection: Path, as_json: bool) -> None:
    """List the font files that are copies or versions of one font."""
    groups = Collection(collection).find_duplicate_files()
    if as_json:
        for group in groups:
            print_json(group)
        return
    for group in groups:
        print_line(f"{group.name}: {_DUPLICATE_KIND_LABELS[group.kind]}")
        for file in group.files:
            details = (
                f"  ({file.version or 'no version'}, {format_count(file.glyph_count, 'glyph')})"
            )
            path = Path(file.directory or "", file.file)
            print_line(f"  {path}{details if group.kind == 'versions' else ''}")
    print_line(f"{collection} has {format_count(len(groups), 'group')} of duplicate files.")


@app.command("remove")
@click.argument(
    "fonts", nargs=-1, required=True, help="Face ids, or full names of faces or families."
)
@_user_collection_option
def run_remove(fonts: tuple[str, ...], collection: Path) -> None:
    """Remove faces from a collection. Their files are not changed."""
    opened = Collection(collection)
    faces = {face.id: face for font in fonts for face in find_faces_to_remove(opened, font)}
    remaining = remove_faces(opened, faces)
    for face in faces.values():
        print_line(f"Removed {face.name} ({opened.file_names[face.id]})")
    print_line(
        f"{collection} holds {format_count(len(remaining.faces), 'face')}."
        " To add a face again, name its file in a build."
    )
