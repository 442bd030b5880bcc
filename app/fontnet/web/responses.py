"""Encoding results as HTTP responses: JSON, cached bodies and downloads."""

import gzip
import inspect
import zlib
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from fastapi import Response
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from fontnet.api.results import to_json_data

JSON_MEDIA_TYPE = "application/json"
BINARY_MEDIA_TYPE = "application/octet-stream"
GZIP_LEVEL = 2
_CONNECTION_PARAMETER = inspect.Parameter(
    "connection", inspect.Parameter.KEYWORD_ONLY, annotation=HTTPConnection
)


def encode_json(result: object, explain: bool = False) -> bytes:
    """Encode a result's JSON form. See `api.results.to_json_data`."""
    return to_json(to_json_data(result, explain), inf_nan_mode="null")


def returns_json(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate an endpoint so that its result is sent in the JSON form of `api.results`.

    The endpoint's `explain` argument, if it has one, selects the explanation fields. Its return
    annotation is hidden from FastAPI, which would validate and copy each result; `web.openapi`
    documents it instead.
    """

    def create_response(
        result: object, connection: HTTPConnection, arguments: dict[str, Any]
    ) -> Response:
        if isinstance(result, Response):
            return result
        body = encode_json(result, arguments.get("explain", False))
        status_code = connection.scope["route"].status_code or 200
        return Response(body, status_code, media_type=JSON_MEDIA_TYPE)

    def call_in_thread(connection: HTTPConnection, **arguments: Any) -> Response:
        return create_response(endpoint(**arguments), connection, arguments)

    async def call_in_event_loop(connection: HTTPConnection, **arguments: Any) -> Response:
        return create_response(await endpoint(**arguments), connection, arguments)

    wrapper: Any = call_in_event_loop if inspect.iscoroutinefunction(endpoint) else call_in_thread
    wraps(endpoint)(wrapper)
    signature = inspect.signature(endpoint)
    wrapper.__signature__ = signature.replace(
        parameters=[*signature.parameters.values(), _CONNECTION_PARAMETER],
        return_annotation=Response,
    )
    wrapper.result_type = signature.return_annotation
    return wrapper  # type: ignore[no-any-return]


class CachedResponse[Result](Response):
    """A large result that is encoded and compressed once, and then sent to many requests.

    Bytes are sent unchanged, and any other result as JSON. `network_key` is sent as `X-Network`,
    so that the page can tell that two responses describe the same network.
    """

    def __init__(self, result: Result, network_key: str) -> None:
        body = result if isinstance(result, bytes) else encode_json(result)
        super().__init__(
            gzip.compress(body, GZIP_LEVEL, mtime=0),
            media_type=BINARY_MEDIA_TYPE if isinstance(result, bytes) else JSON_MEDIA_TYPE,
        )
        self._etag = f'W/"{network_key[:16]}-{zlib.crc32(body):08x}-{len(body)}"'
        self._network_key = network_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request_headers = Headers(scope=scope)
        headers = {"ETag": self._etag, "Vary": "Accept-Encoding", "X-Network": self._network_key}
        if request_headers.get("if-none-match") == self._etag:
            response = Response(status_code=304, headers=headers)
        elif "gzip" in request_headers.get("accept-encoding", ""):
            headers["Content-Encoding"] = "gzip"
            response = Response(self.body, 200, headers, self.media_type)
        else:
            response = Response(gzip.decompress(self.body), 200, headers, self.media_type)
        await response(scope, receive, send)


def create_download(data: bytes, file_name: str, media_type: str) -> Response:
    """Return a response that the browser saves as `file_name`."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}
    if media_type == BINARY_MEDIA_TYPE:  # Compressing floats is slow and saves little.
        headers["Content-Encoding"] = "identity"
    return Response(data, media_type=media_type, headers=headers)
