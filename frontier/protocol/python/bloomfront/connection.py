"""A DEALER socket that carries Requests and Replies."""

import importlib
import os
import pathlib
import time
from typing import Any

import zmq

# The messages of bloomfront.proto, which the build generates.
wire: Any = importlib.import_module(".bloomfront_pb2", __package__)

Path = str | os.PathLike[str]
_LONGEST_SOCKET_PATH = 107


class FrontierError(Exception):
    """The frontier refused a request, or does not answer."""


def _read_key(file: Path, kind: str) -> bytes:
    words = pathlib.Path(file).read_text("utf-8-sig", "replace").split()
    if len(words) != 4 or words[:2] != [f"bloomfront-{kind}-key", "1"] or len(words[2]) != 40:
        raise ValueError(f"{file} is no {kind} key from `bloomfront keygen`")
    return words[2].encode()


class Connection:
    """Reconnects by itself. Use it from one thread.

    `address` is tcp://HOST:PORT, HOST:PORT, ipc://PATH, or the directory of a crawl. `key` is this
    client's .key file and `server_key` the frontier's .pub file.
    """

    def __init__(self, address: Path, key: Path | None = None, server_key: Path | None = None):
        if (key is None) != (server_key is None):
            raise ValueError("give both key and server_key, or neither")
        self.address = os.fspath(address)
        self._last_id = 0
        self._directory: int | None = None
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        # Requests must not pile up for a frontier that is away.
        self.socket.immediate = 1
        self.socket.ipv6 = "[" in self.address
        if key is not None and server_key is not None:
            secret = _read_key(key, "secret")
            self.socket.curve_secretkey = secret
            self.socket.curve_publickey = zmq.curve_public(secret)
            self.socket.curve_serverkey = _read_key(server_key, "public")
        self.socket.connect(self._endpoint())

    def _endpoint(self) -> str:
        if "://" in self.address:
            return self.address
        if self.address.rpartition(":")[2].isdigit() and not os.path.isdir(self.address):
            return f"tcp://{self.address}"
        path = os.path.abspath(os.path.join(self.address, "frontier.sock"))
        if len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            self._directory = os.open(self.address, os.O_PATH)
            path = f"/proc/self/fd/{self._directory}/frontier.sock"
        return f"ipc://{path}"

    def send(self, wait: float = 0, **body: Any) -> int | None:
        """Returns the request's id, or None if no frontier is connected within `wait` seconds."""
        self._last_id += 1
        request = wire.Request(version=wire.VERSION_CURRENT, id=self._last_id, **body)
        self.socket.sndtimeo = int(wait * 1000)
        try:
            self.socket.send(request.SerializeToString())
        except zmq.Again:
            return None
        return self._last_id

    def receive(self, wait: float = 0) -> Any:
        """The next Reply, or None if there is none within `wait` seconds."""
        if not self.socket.poll(int(max(wait, 0) * 1000)):
            return None
        return wire.Reply.FromString(self.socket.recv())

    def call(self, timeout: float, **body: Any) -> Any:
        """Sends a request and returns its Reply, which may hold an Error."""
        deadline = time.monotonic() + timeout
        request = self.send(timeout, **body)
        while request and (reply := self.receive(deadline - time.monotonic())) is not None:
            if reply.id == request:
                return reply
        raise FrontierError(f"no frontier answers at {self.address}; check the address and keys")

    def close(self) -> None:
        self.socket.close()
        if self._directory is not None:
            os.close(self._directory)
            self._directory = None

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
