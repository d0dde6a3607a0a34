"""Answers that no server should give. Each is a generator of the bytes to send."""

import gzip
import itertools
import random
import time
from collections.abc import Callable, Iterable, Iterator

_BOMB = gzip.compress(bytes(50_000_000))
_OPEN_ENDED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
_ENTITIES = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(12))


def answer(body: bytes = b"", *headers: str, status: int = 200, kind: str = "text/html") -> bytes:
    lines = [f"HTTP/1.1 {status} -", f"Content-Type: {kind}", f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, *headers, "\r\n"]).encode() + body


def linking(links: Iterable[str]) -> bytes:
    return answer("".join(f'<a href="{link}">on</a>' for link in links).encode())


def _slowly(parts: Iterable[bytes], pause: float) -> Iterator[bytes]:
    for part in parts:
        yield part
        time.sleep(pause)


# By name: a function of the request's path. The connection is closed after each.
KINDS: dict[str, Callable[[str], Iterable[bytes]]] = {
    "gzip-bomb": lambda _: [answer(_BOMB, "Content-Encoding: gzip")],
    "broken-gzip": lambda _: [answer(_BOMB[:40] + b"x" * 999, "Content-Encoding: gzip")],
    "endless-body": lambda _: itertools.chain([_OPEN_ENDED], itertools.repeat(b"<p>" * 20_000)),
    "endless-head": lambda _: itertools.chain([b"HTTP/1.1 200 OK\r\n"],
                                              itertools.repeat(b"X: " + b"y" * 9000 + b"\r\n")),
    "drip": lambda _: _slowly(itertools.chain([_OPEN_ENDED], itertools.repeat(b".")), 0.3),
    "silence": lambda _: _slowly([b""], 5),
    "hang-up": lambda _: [],
    "not-http": lambda path: [random.Random(path).randbytes(5000)],
    "noise": lambda path: [answer(random.Random(path).randbytes(5000))],
    "cut-short": lambda _: [answer(b"x" * 5000)[:-100]],
    "bad-chunk": lambda _: [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"],
    "redirect-loop": lambda path: [answer(b"", f"Location: {path}", f"Set-Cookie: c{hash(path)}=1",
                                          status=302)],
    "too-busy": lambda _: [answer(b"", "Retry-After: 99999999999", status=429)],
    "down": lambda _: [answer(status=503)],
    "many-links": lambda _: [linking(f"/news#{n}" for n in range(20_000))],
    "bad-links": lambda _: [linking(["/" + "x" * 100_000, "http://[", "javascript:1", "//"])],
    "nesting": lambda _: [answer(b"<div><!--<script>" * 30_000)],
    "trap": lambda _: [linking(["more/"])],
    "entity-bomb": lambda _: [answer(b'<!DOCTYPE u [<!ENTITY e0 "x">%s]><urlset><url><loc>&e12;'
                                     % _ENTITIES, kind="application/xml")],
}
