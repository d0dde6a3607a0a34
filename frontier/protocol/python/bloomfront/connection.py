"""A DEALER socket that carries Requests and Replies."""

import errno
import importlib
import os
import pathlib
import time
import uuid
from typing import Any

import zmq
from zmq.utils.monitor import recv_monitor_message

# The messages of bloomfront.proto, which the build generates.
wire: Any = importlib.import_module(".bloomfront_pb2", __package__)

Path = str | os.PathLike[str]
_LONGEST_SOCKET_PATH = 107
# A frontier that dies during a handshake cuts it too, but not this many times in a row.
_CUTS_TO_BELIEVE = 4


class FrontierError(Exception):
    """The frontier refused a request, or does not answer."""


class NoAnswer(FrontierError):
    """Asking again may help."""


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
        self._keys = None
        if key is not None and server_key is not None:
            self._keys = _read_key(key, "secret"), _read_key(server_key, "public")
        self._target = self._endpoint()
        self._open()

    def _open(self) -> None:
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        # Requests must not pile up for a frontier that is away.
        self.socket.immediate = 1
        self.socket.ipv6 = "[" in self.address
        if self._keys:
            self.socket.curve_secretkey, self.socket.curve_serverkey = self._keys
            self.socket.curve_publickey = zmq.curve_public(self._keys[0])
        self._cuts = 0
        self._refusal = ""
        self._handshakes = self.socket.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_HANDSHAKE_FAILED_AUTH
            | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL,
            f"inproc://handshakes-{uuid.uuid4()}")
        self._handshakes.rcvhwm = 0  # A full queue of events would block libzmq's thread.
        self.socket.connect(self._target)

    def _shut(self) -> None:
        if not self.socket.closed:
            self.socket.disable_monitor()
        self._handshakes.close()
        self.socket.close()

    def reconnect(self) -> None:
        """Starts afresh, as TCP can take minutes to find that a broken link works again."""
        self._shut()
        self._open()

    def _raise_if_refused(self) -> None:
        while self._handshakes.poll(0):
            handshake = recv_monitor_message(self._handshakes)
            if handshake["event"] == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                self._cuts, self._refusal = 0, ""
            elif handshake["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                self._refusal = "refused this key; add its .pub file to server.allow"
            elif handshake["value"] != errno.EAGAIN:  # That is a frontier too busy to answer.
                self._cuts += 1
                if (handshake["event"] == zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
                        or self._cuts >= _CUTS_TO_BELIEVE):
                    self._refusal = ("broke off the handshake; server_key must be its own .pub file"
                                     if self._keys else "needs keys; give key and server_key")
        if self._refusal:
            raise FrontierError(f"the frontier at {self.address} {self._refusal}")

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
        while not (request := self.send(0.1, **body)) and time.monotonic() < deadline:
            self._raise_if_refused()
        while request and (reply := self.receive(deadline - time.monotonic())) is not None:
            if reply.id == request:
                return reply
        raise NoAnswer(f"no frontier answers at {self.address}; check the address and any firewall")

    def close(self) -> None:
        self._shut()
        if self._directory is not None:
            os.close(self._directory)
            self._directory = None

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
