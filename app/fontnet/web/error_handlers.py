"""Converting errors to responses with a status code and a one-line `detail`."""

from dataclasses import dataclass

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse

from fontnet.core.cancellation import CancelledError
from fontnet.core.errors import BusyError, FontnetError, NotFoundError, TooLargeError

_RETRY_AFTER_SECONDS = 2


class ForbiddenError(FontnetError):
    """The client may not make this request of this server."""


@dataclass
class ErrorBody:
    detail: str


_STATUS_CODES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    TooLargeError: 413,
    BusyError: 429,
    FontnetError: 422,
}


def create_error_response(error: FontnetError) -> JSONResponse:
    status_code = next(code for type_, code in _STATUS_CODES.items() if isinstance(error, type_))
    detail = str(error).encode(errors="replace").decode()  # It may quote a lone surrogate.
    headers = {"Retry-After": str(_RETRY_AFTER_SECONDS)} if isinstance(error, BusyError) else None
    return JSONResponse({"detail": detail}, status_code, headers)


async def handle_input_error(request: Request, error: FontnetError) -> JSONResponse:
    return create_error_response(error)


async def handle_validation_error(request: Request, error: RequestValidationError) -> JSONResponse:
    messages = (f"{'.'.join(map(str, item['loc'][1:]))}: {item['msg']}" for item in error.errors())
    return create_error_response(FontnetError("; ".join(messages)))


async def handle_cancellation(request: Request, error: CancelledError) -> JSONResponse:
    # A client that is still connected was cancelled by the shutdown.
    return create_error_response(BusyError("the server is stopping"))
