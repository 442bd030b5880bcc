"""Teaching characters, and listing and editing the taught examples."""

import json
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response, UploadFile

from fontnet.api import examples
from fontnet.collection.user_collections import translate_write_errors
from fontnet.core.errors import FontnetError
from fontnet.core.paths import get_data_directory
from fontnet.web.dependencies import IMAGE_SLOT, Registry
from fontnet.web.responses import JSON_MEDIA_TYPE, create_download, returns_json
lazy from fontnet.recognition.examples_file import rename_label

router = APIRouter(tags=["Taught characters"])

_FILE_NAME = "taught.json"


async def _get_readable_path(registry: Registry) -> Path | None:
    """None if nothing was taught, or if other machines can reach this read-only server."""
    path = get_data_directory() / _FILE_NAME
    return path if (registry.local or registry.writable) and path.exists() else None


async def _get_writable_path() -> Path:
    with translate_write_errors():
        get_data_directory().mkdir(parents=True, exist_ok=True)
    return get_data_directory() / _FILE_NAME


ReadableExamplesPath = Annotated[Path | None, Depends(_get_readable_path)]
WritableExamplesPath = Annotated[Path, Depends(_get_writable_path)]


@router.get("/examples")
@returns_json
def list_examples(path: ReadableExamplesPath) -> list[examples.ExampleSummary]:
    """The taught examples, oldest first."""
    return examples.list_examples(path)


@router.get("/examples.json", response_class=Response)
def download_examples(path: ReadableExamplesPath) -> Response:
    """The taught examples as an examples file."""
    return create_download(examples.export_examples(path), _FILE_NAME, JSON_MEDIA_TYPE)


@router.put("/examples", dependencies=[IMAGE_SLOT])
@returns_json
def teach_example(
    path: WritableExamplesPath,
    image: UploadFile,
    label: Annotated[str, Form()],
    strokes: Annotated[
        str | None, Form(description="The pen's paths of [x, y] points, as JSON.")
    ] = None,
) -> examples.ExampleSummary:
    """Teach a character. Teaching the same image again changes its label."""
    try:
        pen_paths = None if strokes is None else json.loads(strokes)
    except (ValueError, RecursionError) as error:
        raise FontnetError("strokes must be JSON") from error
    return examples.teach_example(path, image.file.read(), label, pen_paths)


@router.patch("/examples", status_code=204)
def rename_examples(path: WritableExamplesPath, label: str, new_label: str) -> None:
    """Rename a label in all its examples. If `new_label` is in use, the two are merged."""
    rename_label(path, label, new_label)


@router.patch("/examples/{example_id}")
@returns_json
def relabel_example(
    path: WritableExamplesPath, example_id: str, label: str
) -> examples.ExampleSummary:
    """Change the label of one example, which gives it a new id."""
    return examples.change_example_label(path, example_id, label)


@router.delete("/examples/{example_id}", status_code=204)
def delete_example(path: WritableExamplesPath, example_id: str) -> None:
    """Remove a taught example."""
    examples.delete_example(path, example_id)
