"""The one JSON form of every result, for HTTP responses and `--json` output.

A dataclass or named tuple becomes an object whose keys are its field names, and bytes become
base64. A dataclass field declared with `repr=False` is explanation data, included only on request.
A field whose name starts with an underscore is never included.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any

_SCALAR_TYPES = frozenset({str, int, float, bool, type(None)})


@dataclass(frozen=True)
class ImageResult[Result]:
    """A result with the name of its image. In JSON, `image` joins the keys of `result`."""

    image: str
    result: Result


@dataclass(frozen=True)
class Progress:
    """The arguments of the latest call to a progress callback."""

    stage: str
    done: int
    total: int


def to_json_data(value: Any, explain: bool = False) -> Any:
    """Convert a result to the dicts, lists and scalars that a JSON encoder accepts.

    Parameters
    ----------
    value
        A scalar, bytes, or a dataclass, named tuple, mapping or sequence of such values.
    explain
        Whether to include the dataclass fields declared with `repr=False`.
    """
    value_type: type = type(value)
    if value_type in _SCALAR_TYPES:
        return value
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, ImageResult):
        return {"image": value.image, **to_json_data(value.result, explain)}
    if field_names := list_json_fields(value_type, explain):
        return {name: to_json_data(getattr(value, name), explain) for name in field_names}
    if isinstance(value, Mapping):
        return {key: to_json_data(item, explain) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if _SCALAR_TYPES.issuperset(map(type, value)):
            return list(value)
        return [to_json_data(item, explain) for item in value]
    return value


@cache
def list_json_fields(result_type: type, explain: bool) -> tuple[str, ...]:
    """Return the JSON keys of a dataclass or named tuple type, or none for any other type."""
    if not is_dataclass(result_type):
        return getattr(result_type, "_fields", ())
    return tuple(
        field.name
        for field in fields(result_type)
        if not field.name.startswith("_") and (field.repr or explain)
    )
