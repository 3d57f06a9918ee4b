"""Real gRPC and HTTP servers on this machine that follow a script, as `timeline`'s servers do."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn
from typing import Any

import grpc

from ..core.codes import Code
from ..rpc.servers import FOREVER, Server, to_script

SERVICE = "retrylab.AssetService"


class Scripted:
    """Counts the requests, and gives each its answer."""

    def __init__(self, server: Server) -> None:
        self._script, self._lock = to_script(server), threading.Lock()
        if any(answer.failure_rate is not None for answer in self._script):
            raise ValueError("server is flaky. A loopback server takes rl.reply and rl.hang.")
        self.requests = 0
        self.address = ""

    def _answer(self, abandoned: threading.Event) -> Code:
        with self._lock:
            answer = self._script[min(self.requests, len(self._script) - 1)]
            self.requests += 1
        abandoned.wait(None if answer.latency_ms == FOREVER else answer.latency_ms / 1000)
        return answer.code


class AssetStub:
    """Like a generated gRPC stub. Requests and replies are bytes."""

    def __init__(self, channel: grpc.Channel) -> None:
        self.ListAssets: Any = channel.unary_unary(f"/{SERVICE}/ListAssets")
        self.ExportAssets: Any = channel.unary_unary(f"/{SERVICE}/ExportAssets")


class GrpcServer(Scripted, grpc.GenericRpcHandler):
    stub: AssetStub

    def service(self, details: Any) -> Any:
        if not details.method.startswith(f"/{SERVICE}/"):
            return None

        def handle(request: bytes, context: Any) -> bytes:
            abandoned = threading.Event()
            if not context.add_callback(abandoned.set):
                abandoned.set()
            if (code := self._answer(abandoned)) is not Code.OK:
                context.abort(grpc.StatusCode[code], "as scripted")
            return b"assets"

        return grpc.unary_unary_rpc_method_handler(handle)


@contextmanager
def grpc_server(server: Server, service_config: str | None = None) -> Iterator[GrpcServer]:
    """Yields `.stub`, already connected, and `.requests`. A config turns on gRPC's own retries."""
    scripted = GrpcServer(server)
    options: list[tuple[str, Any]] = [("grpc.enable_http_proxy", 0)]
    options += [("grpc.service_config", service_config)] if service_config else []
    with ThreadPoolExecutor(16) as pool:
        real = grpc.server(pool, [scripted], options=[("grpc.so_reuseport", 0)])
        scripted.address = f"ipv4:127.0.0.1:{real.add_insecure_port('127.0.0.1:0')}"
        real.start()
        try:
            with grpc.insecure_channel(scripted.address, options) as channel:
                # Connecting first keeps that time out of attempt 1. Any answer will do.
                with suppress(grpc.RpcError):
                    connect: Any = channel.unary_unary("/connect/Connect")
                    connect(b"", timeout=60)
                scripted.stub = AssetStub(channel)
                yield scripted
        finally:
            real.stop(grace=None).wait()


class _Http(ThreadingMixIn, HTTPServer):
    server_bind = TCPServer.server_bind  # HTTPServer's would look up this machine's name


@contextmanager
def http_server(server: Server) -> Iterator[Scripted]:
    """Yields `.address`, a URL to GET, and `.requests`."""
    scripted, stopping = Scripted(server), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status = scripted._answer(stopping).http_status
            with suppress(ConnectionError):  # the client may have given up
                self.send_response(status)
                self.end_headers()
                self.wfile.write(b"assets")

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with _Http(("127.0.0.1", 0), Handler) as real:
        scripted.address = f"http://127.0.0.1:{real.server_address[1]}/"
        threading.Thread(target=real.serve_forever, args=[0.02]).start()
        try:
            yield scripted
        finally:
            stopping.set()
            real.shutdown()
