"""Rejecting cross-site requests, writes to a read-only server and oversized bodies."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_IMAGE_BYTES, MAX_UPLOAD_BYTES
from fontnet.web.error_handlers import ForbiddenError, create_error_response

_MULTIPART_OVERHEAD_BYTES = 2**16
_WRITE_METHODS = ("PUT", "PATCH", "DELETE")
_LOCAL_DOMAIN_SUFFIXES = (".local", ".internal", ".home.arpa")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "object-src 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    # The same address may later serve another collection, or a newer fontnet.
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_address_or_local_name(host: str) -> bool:
    """Return whether `host` is outside public DNS, so that no site can use it for DNS rebinding."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(_LOCAL_DOMAIN_SUFFIXES))
    return True


def _parse_host_name(host_header: str) -> str:
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""


class SecurityMiddleware:
    """`local` is whether the server listens on loopback only."""

    def __init__(self, app: ASGIApp, local: bool, writable: bool) -> None:
        self.app, self.local, self.writable = app, local, writable

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        is_font_upload = scope["method"] == "PUT" and scope["path"].startswith("/api/additions/")
        max_file_bytes = MAX_UPLOAD_BYTES if is_font_upload else MAX_IMAGE_BYTES
        max_body_bytes = max_file_bytes + _MULTIPART_OVERHEAD_BYTES
        too_large_message = f"the upload is larger than {max_file_bytes // 10**6:,} MB"
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes > max_body_bytes:
                raise HTTPException(413, too_large_message)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app, headers = self.app, Headers(scope=scope)
        try:
            self._check_permission(scope["method"], headers)
            content_length = headers.get("content-length", "")
            if content_length.isdecimal() and int(content_length) > max_body_bytes:
                raise TooLargeError(too_large_message)
        except FontnetError as error:
            app = create_error_response(error)
        return await app(scope, receive_within_limit, send_with_headers)

    def _check_permission(self, method: str, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A site can resolve its own name to 127.0.0.1, but cannot change the Host header.
        if self.local and not is_loopback(_parse_host_name(host)):
            raise ForbiddenError("this server answers only to localhost")
        if self.writable and not _is_address_or_local_name(_parse_host_name(host)):
            raise ForbiddenError("a writable server answers only to its address or its local name")
        # An image or script element sends no Origin header, and even a GET can start a long job.
        is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            headers.get("sec-fetch-dest") != "document"
        )
        if is_embedded or (origin is not None and origin.partition("://")[2] != host):
            raise ForbiddenError("requests from other sites are refused")
        if method in _WRITE_METHODS and not self.writable:
            raise ForbiddenError("this server is read-only")
