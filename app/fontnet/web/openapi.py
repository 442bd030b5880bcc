"""The OpenAPI description, with response schemas derived from the result types themselves.

The schemas are generated on the first request for the description, so that starting the server
imports no module merely for its result types.
"""

from collections.abc import Iterable
from typing import Any, TypeAliasType, cast, get_args, get_origin

from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from fontnet.api.results import ImageResult, list_json_fields
from fontnet.web.responses import JSON_MEDIA_TYPE, CachedResponse

_CONFIG = ConfigDict(use_attribute_docstrings=True, arbitrary_types_allowed=True)
_IMAGE_NAME_SCHEMA = {"properties": {"image": {"type": "string"}}, "required": ["image"]}


class _ResultSchemaGenerator(GenerateJsonSchema):
    """Describes the JSON form of `api.results.to_json_data`."""

    def bytes_schema(self, schema: core_schema.BytesSchema) -> JsonSchemaValue:
        return {"type": "string", "contentEncoding": "base64"}

    def named_tuple_schema(self, schema: core_schema.NamedTupleSchema) -> JsonSchemaValue:
        properties = {f["name"]: self.generate_inner(f["schema"]) for f in schema["fields"]}
        return {"type": "object", "properties": properties, "required": [*properties]}

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        json_schema = super().dataclass_schema(schema)
        properties, result_type = json_schema["properties"], cast(type, schema["cls"])
        return json_schema | {
            "properties": {key: properties[key] for key in list_json_fields(result_type, True)},
            "required": [*list_json_fields(result_type, False)],
        }

    def is_instance_schema(self, schema: core_schema.IsInstanceSchema) -> JsonSchemaValue:
        return {}  # Only private fields, which are never sent, hold arbitrary classes.


def add_result_schemas(
    description: dict[str, Any], routers: Iterable[APIRouter], prefix: str
) -> None:
    """Add the response schema of each `returns_json` endpoint to an OpenAPI `description`."""
    routes = [
        route
        for router in routers
        for route in cast(list[APIRoute], router.routes)
        if hasattr(route.endpoint, "result_type")
    ]
    annotations = [cast(Any, route.endpoint).result_type for route in routes]
    all_results = cast(Any, tuple)[*map(_unwrap_result_type, annotations)]
    combined_schema = TypeAdapter(all_results, config=_CONFIG).json_schema(
        ref_template="#/components/schemas/{model}", schema_generator=_ResultSchemaGenerator
    )
    description["components"]["schemas"] |= combined_schema["$defs"]
    for route, annotation, schema in zip(
        routes, annotations, combined_schema["prefixItems"], strict=True
    ):
        if get_origin(annotation) is ImageResult:
            schema = {"allOf": [schema, _IMAGE_NAME_SCHEMA]}
        method = min(route.methods or ())
        responses = description["paths"][prefix + route.path][method.lower()]["responses"]
        responses[str(route.status_code or 200)]["content"] = {JSON_MEDIA_TYPE: {"schema": schema}}


def _unwrap_result_type(annotation: Any) -> Any:
    if get_origin(annotation) in (CachedResponse, ImageResult):
        return _unwrap_result_type(get_args(annotation)[0])
    return annotation.__value__ if isinstance(annotation, TypeAliasType) else annotation


def summarize_schema(schema: dict[str, Any]) -> str:
    """Describe a JSON schema in a few words, for the reference page."""
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"allOf": [first, *_]}:
            return summarize_schema(first)
        case {"anyOf": alternatives}:
            return " or ".join(map(summarize_schema, alternatives))
        case {"enum": values}:
            return " | ".join(values)
        case {"items": item_schema}:
            return f"[{summarize_schema(item_schema)}]"
        case {"contentEncoding": str(encoding)}:
            return encoding
        case {"type": type_name, "minimum": minimum, "maximum": maximum}:
            return f"{type_name}, {minimum:g} to {maximum:g}"
    return str(schema.get("type", "file"))
