"""Sending the results of a slow iterator as newline-delimited JSON, each as soon as it is ready."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager

from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import StreamingResponse

from fontnet.core.cancellation import CancelledError
from fontnet.core.errors import FontnetError
from fontnet.web.error_handlers import ErrorBody
from fontnet.web.responses import encode_json

NDJSON_MEDIA_TYPE = "application/x-ndjson"


async def stream_results(
    generate: Callable[[], Iterator[object]], slot: AbstractAsyncContextManager[None], explain: bool
) -> StreamingResponse:
    """Run the generator function `generate` on a thread while holding `slot`.

    The results are buffered, so a client that reads slowly does not prolong the hold. An error
    before the first result is raised, and so sets the status code; a later one is the last row.
    """
    rows: asyncio.Queue[bytes | Exception | None] = asyncio.Queue()

    async def produce_rows() -> None:
        try:
            async with slot:
                encoded = (encode_json(result, explain) + b"\n" for result in generate())
                async for row in iterate_in_threadpool(encoded):
                    rows.put_nowait(row)
            rows.put_nowait(None)
        except Exception as error:  # Raised again by the consumer.
            rows.put_nowait(error)

    async def consume_rows(row: bytes | Exception | None) -> AsyncIterator[bytes]:
        while isinstance(row, bytes):
            yield row
            row = await rows.get()
        await producer
        if isinstance(row, FontnetError | CancelledError):
            yield encode_json(ErrorBody(str(row) or "the server is stopping")) + b"\n"
        elif row:
            raise row

    producer = asyncio.create_task(produce_rows())
    if isinstance(first_row := await rows.get(), Exception):
        raise first_row
    # The compression middleware would hold rows back.
    headers = {"Content-Encoding": "identity"}
    return StreamingResponse(consume_rows(first_row), 200, headers, NDJSON_MEDIA_TYPE)
