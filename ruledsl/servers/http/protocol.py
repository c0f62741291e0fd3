"""uvicorn's HTTP, but with a response's head and body sent together.

Apart, they cost two system calls and two packets, and wake the client twice.
"""

import asyncio
from typing import Any

from uvicorn.protocols.http.auto import AutoHTTPProtocol


class _BufferedTransport:
    """Sends what is written in one turn of the event loop at the start of the next."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._unsent = transport, b""
        self._call_soon = asyncio.get_running_loop().call_soon
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._unsent:
            self._call_soon(self._flush)
        self._unsent += data

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        data, self._unsent = self._unsent, b""
        if data and not self.is_closing():
            self._transport.write(data)


class BufferedProtocol(AutoHTTPProtocol):  # type: ignore[misc,valid-type]
    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(_BufferedTransport(transport))
