"""The `download` commands."""

import os
from pathlib import Path

import click

from fontnet.api.paths import expand_home
from fontnet.cli.application import app, create_output_option
from fontnet.cli.output import print_line, show_progress
from fontnet.cli.reports import print_build_report, show_build_progress
lazy from fontnet.api import downloads

download_group = click.Group("download", help="Download all of Google Fonts, or better OCR models.")
app.add_command(download_group)


@download_group.command("google-fonts")
@click.option(
    "--from",
    "location",
    metavar="LOCATION",
    help="A URL, a zip or a checkout of google/fonts; its zip on GitHub by default.",
)
@create_output_option(
    "The collection; by default Google Fonts in the data directory.", required=False
)
def download_google_fonts(location: str | None, output: Path | None) -> None:
    """Get or update all of Google Fonts (over 1 GB)."""
    if location is None:
        print_line(
            f"Downloading {downloads.GOOGLE_FONTS_URL} ({downloads.GOOGLE_FONTS_SIZE})."
            " Allow 5 GB of disk space. Ctrl+C cancels."
        )
    else:
        location = os.path.expanduser(location)  # noqa: PTH111 (Path would alter a URL.)
        print_line(f"Reading {location} ({downloads.describe_size(location)})")
    with show_build_progress() as progress:
        path, report = downloads.download_google_fonts(location, output, progress)
    print_build_report(report, str(path))
    print_line(f'To open it: fontnet "{path}"')


@download_group.command("ocr")
@click.option(
    "--from",
    "source_directory",
    type=expand_home,
    metavar="DIRECTORY",
    help="Copy det/inference.onnx, rec/inference.onnx and rec/inference.yml from here.",
)
def download_ocr(source_directory: Path | None) -> None:
    """Install PP-OCRv6, for text in photographs (31 MB)."""
    if source_directory is None:
        print_line(f"Downloading PP-OCRv6 from huggingface.co ({downloads.OCR_SIZE})")
    with show_progress() as progress:
        directory = downloads.download_ocr(source_directory, progress)
    print_line(f"Installed PP-OCRv6 in {directory}")
