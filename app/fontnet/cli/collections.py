"""The commands that build, serve, export and tabulate collections."""

from pathlib import Path

import click

from fontnet.api.paths import expand_home
from fontnet.cli.application import (
    app,
    collection_option,
    create_output_option,
    expand_patterns,
    json_option,
    k_option,
    metric_option,
    text_option,
)
from fontnet.cli.output import print_json, print_line, print_warning, print_warnings, show_progress
from fontnet.cli.reports import print_build_report, print_paper_tables, show_build_progress
from fontnet.core.options import Metric
lazy import fontnet.api.building as building
lazy import fontnet.api.networks as networks
lazy from fontnet.web.server import serve

_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Do the work on this Dask scheduler's workers."
)


@app.command("serve")
@click.argument(
    "collection",
    type=expand_home,
    required=False,
    help="A collection, or a directory or zip of fonts; the bundled fonts by default.",
)
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=8000,
    help="0 selects a free port.",
)
@click.option("--no-open", is_flag=True, help="Do not open the browser.")
@click.option(
    "--writable/--read-only",
    default=None,
    help="Whether visitors may add and remove fonts. By default, only on loopback.",
)
def run_serve(
    collection: Path | None, host: str, port: int, no_open: bool, writable: bool | None
) -> None:
    """Open the explorer in the browser."""

    def announce_url(url: str) -> None:
        print_line(f"fontnet is at {url} (Ctrl+C stops it)")

    if collection and building.is_font_source(font_source := collection):
        with show_build_progress() as progress:
            collection, report = building.build_folder(font_source, progress)
        print_build_report(report, str(font_source), print_warning)
    serve(collection, host, port, not no_open, announce_url, writable=writable)


@app.command("build")
@click.argument("sources", nargs=-1, help="Font files, glyph images, directories and zips.")
@create_output_option("The collection to create or add to.")
@click.option("--chars", help="The characters; A-Z, a-z and 0-9 by default.")
@click.option("--system", is_flag=True, help="Add the installed fonts.")
@click.option("--keep-all", is_flag=True, help="Set no illegible glyph aside.")
@click.option("--prune", is_flag=True, help="Drop the fonts whose files are gone from SOURCES.")
@_scheduler_option
def run_build(
    sources: tuple[str, ...],
    output: Path,
    chars: str | None,
    system: bool,
    keep_all: bool,
    prune: bool,
    scheduler: str | None,
) -> None:
    """Build a collection of your own fonts."""
    if not (sources or system):
        raise click.UsageError("name some fonts, directories or zips, or give --system")
    paths = expand_patterns(sources)
    with show_build_progress() as progress:
        report = building.build(
            paths,
            output,
            chars,
            keep_all,
            progress,
            system=system,
            prune=prune,
            scheduler=scheduler,
        )
    print_build_report(report, str(output))


@app.command("export")
@create_output_option("A .json, .csv, .graphml, .gexf, .svg or .npy file.")
@collection_option
@text_option
@metric_option
@click.option("--td", type=float, help="Add clusters and centralities at this T_D.")
@_scheduler_option
def run_export(
    output: Path,
    collection: Path | None,
    text: str,
    metric: Metric,
    td: float | None,
    scheduler: str | None,
) -> None:
    """Write a network, or its distance matrix, to a file."""
    with print_warnings(), show_progress() as progress:
        networks.export(output, collection, text, td, progress, scheduler=scheduler, metric=metric)
    print_line(f"Wrote {output}")


@app.command("tables")
@collection_option
@text_option
@metric_option
@click.option("--td", type=float, multiple=True, help="A threshold; repeat it for more rows.")
@k_option
@click.option("--path", nargs=2, metavar="FONT FONT", help="Two fonts to list the path between.")
@json_option
def run_tables(
    collection: Path | None,
    text: str,
    metric: Metric,
    td: tuple[float, ...],
    k: int,
    path: tuple[str, str] | None,
    as_json: bool,
) -> None:
    """Print the font-network paper's tables for a collection."""
    with print_warnings(), show_progress() as progress:
        tables = networks.tables(
            collection, text, td or None, k, progress, path=path, metric=metric
        )
    if as_json:
        print_json(tables)
    else:
        print_paper_tables(tables)
