"""The `similar` command."""

from pathlib import Path

import click

from fontnet.cli.application import (
    app,
    collection_option,
    create_top_option,
    expand_patterns,
    json_option,
)
from fontnet.cli.output import print_json, print_table, print_warning, show_progress
from fontnet.core.errors import FontnetError
lazy from fontnet.api.collection import Collection
lazy from fontnet.api.similarity import SimilarFonts, find_similar


@app.command("similar")
@click.argument(
    "fonts", nargs=-1, required=True, help="Face ids, names of faces or families, or font files."
)
@collection_option
@create_top_option(10)
@json_option
def run_similar(fonts: tuple[str, ...], collection: Path | None, top: int, as_json: bool) -> None:
    """List the families that are nearest in style to each font."""
    opened, has_failed = Collection(collection), False
    with show_progress() as progress:
        opened.load_style_index(progress)
    for font in expand_patterns(fonts):
        try:
            (print_json if as_json else _print_matches)(find_similar(font, opened, top))
        except FontnetError as error:
            has_failed = True
            print_warning(f"error: {error}")
            if as_json:
                print_json({"font": font, "error": str(error)})
    raise SystemExit(int(has_failed))


def _print_matches(result: SimilarFonts) -> None:
    print_table(
        f"Similar to {result.font}",
        ("Font", "Category", "Styles", "Distance", "Differences"),
        (
            (m.name, m.category, len(m.styles), f"{m.distance:.2f}", ", ".join(m.differences))
            for m in result.matches
        ),
    )
