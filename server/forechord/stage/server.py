"""Serves the page, shows it the daemon's state, and passes its buttons and keys back."""

import asyncio
import json
import logging
import socket
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from forechord.ports.osc_packets import encode
from forechord.ports.udp import Address
from forechord.stage.access import allowed, is_local, lasting_token

MOST_VIEWERS = 32
_PAUSE = 0.002  # seconds between commands, over all viewers
_BUTTONS = ("tap", "downbeat", "reset", "panic", "start", "stop")
_FILES = {"/": ("page.html", "html"), "/page.css": ("page.css", "css")} | {
    f"/{name}": (name, "javascript") for name in ("page.js", "piano.js")
}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class Page(asyncio.DatagramProtocol):
    def __init__(self, token: str | None) -> None:
        self._token = token
        self._picture = "{}"
        self._viewers: set[asyncio.Event] = set()
        self._turn = asyncio.Lock()

    def connection_made(self, transport: Any) -> None:
        self._daemon = transport

    def datagram_received(self, data: bytes, _: Any) -> None:
        self._picture = data.decode()
        for news in self._viewers:
            news.set()

    def answer(self, connection: ServerConnection, request: Request) -> Response | None:
        path = urlsplit(request.path).path
        # The script and the style sheet are the same for everyone.
        if path in ("/", "/live") and not allowed(request.path, request.headers, self._token):
            return connection.respond(
                HTTPStatus.FORBIDDEN, "Open the link that forechord printed.\n"
            )
        if path == "/live":
            crowded = len(self._viewers) >= MOST_VIEWERS
            return (
                connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many viewers.\n")
                if crowded
                else None
            )
        if path not in _FILES:
            return connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        name, kind = _FILES[path]
        response = connection.respond(
            HTTPStatus.OK, Path(__file__).with_name(name).read_text("utf-8")
        )
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"text/{kind}; charset=utf-8"
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["Referrer-Policy"] = "no-referrer"
        return response

    async def viewer(self, connection: ServerConnection) -> None:
        news, held = asyncio.Event(), set[int]()
        news.set()
        self._viewers.add(news)
        showing = asyncio.create_task(self._show(connection, news))
        try:
            with suppress(ConnectionClosed):
                async for text in connection:
                    async with self._turn:
                        self._command(text, held)
                        await asyncio.sleep(_PAUSE)
        finally:
            showing.cancel()
            self._viewers.remove(news)
            for pitch in held:
                self._daemon.sendto(encode("/keys", pitch, 0))

    async def _show(self, connection: ServerConnection, news: asyncio.Event) -> None:
        """A slow viewer gets the latest picture, not a queue of old ones."""
        with suppress(ConnectionClosed):
            while await news.wait():
                news.clear()
                await connection.send(self._picture)

    def _command(self, text: str | bytes, held: set[int]) -> None:
        with suppress(ValueError):
            match json.loads(text):
                case [str(name)] if name in _BUTTONS:
                    self._daemon.sendto(encode(f"/{name}"))
                case ["keys", int(pitch), bool(down)] if 0 <= pitch < 128:
                    (held.add if down else held.discard)(int(pitch))
                    self._daemon.sendto(encode("/keys", int(pitch), 80 * down))


async def serve_page(host: str, port: int, daemon_port: int) -> None:
    logging.getLogger("websockets").setLevel(logging.CRITICAL)
    try:
        token = None if is_local(host) else lasting_token()
        page = Page(token)
        loop = asyncio.get_running_loop()
        link, _ = await loop.create_datagram_endpoint(
            lambda: page, remote_addr=("127.0.0.1", daemon_port)
        )
        server = await serve(
            page.viewer, host, port, process_request=page.answer, max_size=256, compression=None
        )
    except OSError as error:
        cause = f"cannot serve the stage page on {Address(host, port)}: {error.strerror}"
        print(
            json.dumps({"error": f"{cause}; choose another address with --stage-listen"}),
            flush=True,
        )
        return
    shown = socket.gethostname() if host in ("0.0.0.0", "::") else host
    port = next(iter(server.sockets)).getsockname()[1]
    url = f"http://{Address(shown, port)}/" + (f"?token={token}" if token else "")
    print(
        json.dumps({"url": url, "web_port": port, "port": link.get_extra_info("sockname")[1]}),
        flush=True,
    )
    await server.serve_forever()
