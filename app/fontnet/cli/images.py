"""The commands that read images."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

import click

from fontnet.api.paths import expand_home
from fontnet.cli.application import (
    app,
    collection_option,
    create_output_option,
    create_top_option,
    expand_patterns,
    json_option,
)
from fontnet.cli.output import (
    format_count,
    print_json,
    print_line,
    print_table,
    print_warning,
    show_progress,
)
from fontnet.core.errors import FontnetError
from fontnet.core.options import Method, Script
lazy from fontnet.api.collection import open_collection
lazy from fontnet.api.evaluation import Outcome, evaluate
lazy from fontnet.api.examples import learn
lazy from fontnet.api.images import classify, identify, load_classifier, parse_crop
lazy from fontnet.api.results import ImageResult, to_json_data
lazy from fontnet.identification.results import Identification, IdentifiedLine, Match
lazy from fontnet.imaging.decode import is_image_suffix
lazy from fontnet.imaging.documents import DOCUMENT_SUFFIXES
lazy from fontnet.ingest.archives import is_user_file
lazy from fontnet.recognition.results import Classification

_MAX_LISTED_MISTAKES = 20
_MAX_LISTED_ALIASES = 2

_labels_argument = click.argument(
    "labels", type=expand_home, help="Rows of an image's path, a tab and its label."
)
_script_option = click.option(
    "--script", type=click.Choice(get_args(Script)), help="auto, unless --examples is given alone."
)
_examples_option = click.option(
    "--examples", type=expand_home, metavar="FILE", help="An examples file written by learn."
)
_method_option = click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default="combined",
    help="By strokes, by networks, or by both.",
)


@app.command("identify")
@click.argument(
    "images", nargs=-1, required=True, help="Images, PDFs or SVGs, or directories of them."
)
@collection_option
@click.option("--text", help="The text of the image, if you know it.")
@click.option("--crop", metavar="X,Y,WIDTH,HEIGHT", help="The part to search, in pixels.")
@create_top_option(10)
@json_option
def run_identify(
    images: tuple[str, ...],
    collection: Path | None,
    text: str | None,
    crop: str | None,
    top: int,
    as_json: bool,
) -> None:
    """Read the text in an image, and find its fonts."""
    rectangle = None if crop is None else parse_crop(crop)
    opened_collection = open_collection(collection)
    _process_images(
        images,
        lambda path: identify(path, opened_collection, text, top, crop=rectangle),
        _print_matches,
        as_json,
    )


@app.command("classify")
@click.argument(
    "images", nargs=-1, required=True, help="Images of one character each, or directories."
)
@_script_option
@_examples_option
@create_top_option(5)
@_method_option
@json_option
def run_classify(
    images: tuple[str, ...],
    script: Script | None,
    examples: Path | None,
    top: int,
    method: Method,
    as_json: bool,
) -> None:
    """Recognize the character that an image shows."""
    classifier = None if examples is None else load_classifier(examples)
    _process_images(
        images,
        lambda path: classify(path, script, classifier, top, method),
        _print_candidates,
        as_json,
    )


@app.command("learn")
@_labels_argument
@create_output_option("The examples file to create or add to.")
def run_learn(labels: Path, output: Path) -> None:
    """Learn new characters from one or more images of each."""
    with show_progress() as progress:
        result = learn(labels, output, progress)
    for image, message in result.skipped:
        print_warning(f"error: {image}: {message}")
    example_count = format_count(result.samples, "example")
    print_line(f"{output} holds {example_count} of {format_count(result.labels, 'label')}.")
    raise SystemExit(1 if result.skipped else 0)


@app.command("evaluate")
@_labels_argument
@_script_option
@_examples_option
@create_top_option(5)
@_method_option
@json_option
def run_evaluate(
    labels: Path,
    script: Script | None,
    examples: Path | None,
    top: int,
    method: Method,
    as_json: bool,
) -> None:
    """Measure how accurately labelled images are classified."""
    with show_progress() as progress:
        result = evaluate(labels, script, examples, top, method, progress)
    if as_json:
        for outcome in result.outcomes:
            details = to_json_data(outcome.classification) or {"error": outcome.error}
            print_json({"image": outcome.image, "label": outcome.label, **details})
    else:
        _print_mistakes(result.outcomes)
    (print_warning if as_json else print_line)(
        f"Top-1 {result.accuracy:.1%} of {format_count(len(result.outcomes), 'image')} "
        f"({result.caseless_accuracy:.1%} without regard to case), "
        f"top-{top} {result.among_candidates:.1%}; "
        f"sure of {result.sure:.1%}; {result.milliseconds:.1f} ms each."
    )
    raise SystemExit(int(any(outcome.error for outcome in result.outcomes)))


def _print_mistakes(outcomes: list[Outcome]) -> None:
    rows = []
    for outcome in outcomes:
        if outcome.error:
            print_warning(f"error: {outcome.image}: {outcome.error}")
        elif outcome.prediction != outcome.label:
            rows.append((outcome.image, outcome.label, " ".join(outcome.predictions)))
    if rows:
        hint = "; --json lists all" if len(rows) > _MAX_LISTED_MISTAKES else ""
        title = format_count(len(rows), "mistake") + hint
        print_table(title, ("Image", "Label", "Predictions"), rows[:_MAX_LISTED_MISTAKES])


def _list_image_paths(argument: str) -> list[str]:
    """Return the images under a directory, or else the argument itself."""
    if not argument or not (directory := Path(argument)).is_dir():
        return [argument]
    paths = [
        str(path)
        for path in sorted(directory.rglob("*"))
        if (is_image_suffix(suffix := path.suffix.lower()) or suffix in DOCUMENT_SUFFIXES)
        and all(map(is_user_file, path.relative_to(directory).parts))
    ]
    if not paths:
        raise FontnetError(f"{argument} holds no image")
    return paths


def _process_images[Result](
    arguments: Sequence[str],
    process: Callable[[str], Result],
    print_result: Callable[[str, Result], None],
    as_json: bool,
) -> None:
    """Print the result of `process` for each image. Exit with status 1 if any image failed."""
    paths = [path for pattern in expand_patterns(arguments) for path in _list_image_paths(pattern)]
    has_failed = False
    for index, path in enumerate(paths):
        try:
            with show_progress() as progress:
                progress("Reading", index, len(paths))
                result = process(path)
        except FontnetError as error:
            has_failed = True
            if as_json:
                print_json({"image": path, "error": str(error)})
            else:
                print_warning(f"error: {path}: {error}")
        else:
            if as_json:
                print_json(ImageResult(path, result))
            else:
                print_result(path, result)
    raise SystemExit(int(has_failed))


def _print_matches(path: str, result: Identification) -> None:
    conclusion = (
        "The first is likely the font itself."
        if result.likely_the_font
        else "These are the nearest look-alikes."
    )
    print_table(
        f'{path} reads "{result.text}". {conclusion}',
        ("Distance", "Font", "Licence", "From", "Same as"),
        map(_format_match, result.matches),
    )
    if other_lines := result.lines[1:]:
        headers = ("Text", "Font", "Is", "Crop")
        print_table(
            format_count(len(other_lines), "more line"), headers, map(_format_line, other_lines)
        )


def _format_line(line: IdentifiedLine) -> tuple[str, ...]:
    """The last cell is the value of --crop that lists the line's other matches."""
    xs, ys = zip(*line.polygon, strict=True)
    left, top = max(0, min(xs)), max(0, min(ys))
    crop = f"{left:.0f},{top:.0f},{max(xs) - left:.0f},{max(ys) - top:.0f}"
    if not line.matches:
        return line.text, "", "in none of these fonts", crop
    confidence = "likely the font" if line.likely_the_font else "a look-alike"
    return line.text, line.matches[0].name, confidence, crop


def _format_match(match: Match) -> tuple[str, ...]:
    aliases = ", ".join(match.aliases[:_MAX_LISTED_ALIASES])
    if unlisted := match.aliases[_MAX_LISTED_ALIASES:]:
        aliases += f" and {len(unlisted)} more"
    return f"{match.distance:.3f}", match.name, match.licence, match.url or match.file, aliases


def _print_candidates(path: str, result: Classification) -> None:
    candidates = "  ".join(f"{c.char} {c.score:.2f}" for c in result.candidates)
    print_line(f"{path}: {'' if result.sure else 'not sure: '}{candidates}")
