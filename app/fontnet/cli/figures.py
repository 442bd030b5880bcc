"""The `figure` command."""

from pathlib import Path
from typing import get_args

import click

from fontnet.cli.application import (
    app,
    collection_option,
    create_output_option,
    k_option,
    metric_option,
    text_option,
)
from fontnet.cli.output import print_line, print_warnings, show_progress
from fontnet.core.options import FigureName, Metric
lazy from fontnet.api.figures import draw_figure


@app.command("figure")
@click.argument(
    "name",
    type=click.Choice(get_args(FigureName)),
    metavar="NAME",
    help=f"One of {', '.join(get_args(FigureName))}.",
)
@create_output_option("A .svg or .png file.")
@collection_option
@text_option
@metric_option
@click.option("--td", default=0.3, help="The threshold T_D.")
@k_option
@click.option(
    "--path", nargs=2, metavar="FONT FONT", help="The two fonts of the path and distance figures."
)
def run_figure(
    name: FigureName,
    output: Path,
    collection: Path | None,
    text: str,
    metric: Metric,
    td: float,
    k: int,
    path: tuple[str, str] | None,
) -> None:
    """Draw one of the font-network paper's figures."""
    with print_warnings(), show_progress() as progress:
        draw_figure(
            name,
            collection,
            text,
            metric=metric,
            td=td,
            k=k,
            path=path,
            output=output,
            progress=progress,
        )
    print_line(f"Wrote {output}")
