"""The commands that act on a running frontier."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from .connection import Connection, FrontierError, wire

_URLS_A_REQUEST = 5000


def _batches(urls: Iterable[str]) -> Iterator[list[bytes]]:
    # A line break ends a URL on the wire, and the URL Standard ignores one inside a URL.
    encoded = (url.replace("\n", "").encode(errors="replace")
               for url in ([urls] if isinstance(urls, str) else urls))
    while batch := list(itertools.islice(encoded, _URLS_A_REQUEST)):
        yield batch


class Client:
    """Each method returns a message of bloomfront.proto, or raises FrontierError."""

    def __init__(self, connection: Connection, timeout: float = 30):
        self._connection = connection
        self._timeout = timeout

    def _call(self, **body: Any) -> Any:
        reply = self._connection.call(self._timeout, **body)
        if reply.HasField("error"):
            raise FrontierError(reply.error.message.decode(errors="replace"))
        return reply

    def add(self, urls: Iterable[str], priority: int = 0) -> Any:
        """Stores any number of seeds, and returns the sums as one Added."""
        total = wire.Added()
        refused: dict[bytes, int] = {}
        for batch in _batches(urls):
            added = self._call(add={"urls": b"\n".join(batch) + b"\n", "priority": priority}).added
            total.admitted += added.admitted
            total.seen += added.seen
            total.forwarded += added.forwarded
            for reason in added.refused:
                refused[reason.name] = refused.get(reason.name, 0) + reason.count
        total.refused.extend(wire.Count(name=name, count=count) for name, count in refused.items())
        return total

    def check(self, urls: Iterable[str]) -> list[Any]:
        """One Verdict for each URL."""
        return [verdict for batch in _batches(urls)
                for verdict in self._call(check={"urls": batch}).checked.verdicts]

    def status(self) -> Any:
        return self._call(status={}).status

    def pause(self) -> Any:
        return self._call(control={"action": "PAUSE"}).status

    def resume(self) -> Any:
        return self._call(control={"action": "RESUME"}).status

    def stop(self) -> Any:
        return self._call(control={"action": "STOP"}).status

    def set_delay(self, host: str, seconds: float) -> Any:
        return self._call(control={"action": "SET_DELAY", "host": host.encode(),
                                   "delay_ms": round(seconds * 1000)}).status
