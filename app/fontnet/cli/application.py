"""The command group, and the options that its commands share."""

import glob
import os
from collections.abc import Callable, Iterable
from typing import get_args

import click

from fontnet.api.paths import expand_home
from fontnet.core.limits import MAX_K_MEANS_CLUSTERS, MAX_TOP
from fontnet.core.options import Metric


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fontnet", message="fontnet %(version)s")
def app() -> None:
    """Explore fonts as a network of their letter shapes. With no command, serves the map."""


def expand_patterns(patterns: Iterable[str] | None) -> list[str]:
    """Expand `~`, `*` and `?` in paths, which Windows shells pass on.

    Only path parameters are expanded, so `--text "*"` stays text. A pattern that names an
    existing file, or that matches none, is kept as it is.
    """
    paths = []
    for pattern in patterns or ():
        if os.path.lexists(pattern):
            paths.append(pattern)
        else:
            expanded = os.path.expanduser(pattern)  # noqa: PTH111
            # Brackets are literal, as in the names of variable fonts: Lora[wght].ttf.
            matches = glob.glob(expanded.replace("[", "[[]"), recursive=True)  # noqa: PTH207
            paths += sorted(matches) or [expanded]
    return paths


def create_output_option[Command: Callable[..., None]](
    description: str, required: bool = True
) -> Callable[[Command], Command]:
    return click.option(
        "--output", "-o", type=expand_home, metavar="FILE", required=required, help=description
    )


def create_top_option[Command: Callable[..., None]](default: int) -> Callable[[Command], Command]:
    return click.option(
        "--top",
        type=click.IntRange(1, MAX_TOP),
        metavar="K",
        default=default,
        help="The maximum number of results.",
    )


collection_option = click.option(
    "--collection",
    "-c",
    type=expand_home,
    metavar="FILE",
    help="A collection; the bundled one by default.",
)
text_option = click.option("--text", default="A", help="The characters of the network.")
metric_option = click.option(
    "--metric",
    type=click.Choice(get_args(Metric)),
    default="chamfer",
    help="Compare the glyphs of the text, or the styles of whole fonts.",
)
k_option = click.option(
    "--k",
    type=click.IntRange(1, MAX_K_MEANS_CLUSTERS),
    metavar="K",
    default=5,
    help="The number of clusters for K-means.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
