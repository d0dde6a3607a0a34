"""Loopback hosts that keep publishing, so that what a crawl must hold is known at any time.

A host's /news links to its newest story, and each story to the one before, so a single lost link
leaves a gap. Its /live pages expire, and are never linked again.
"""

import collections
import contextlib
import random
import socketserver
import threading
import time

from hostile import KINDS, answer, linking

HOSTS = 8
LIVE_PAGES = 60
# Failures make a whole host wait, so hostile pages come more slowly and on hosts of their own.
HOSTILE_HOSTS = 3
STORY_SECONDS = 1
HOSTILE_SECONDS = 6
_FILLER = random.Random(1).randbytes(500).hex()  # Long URLs turn the store over with few fetches.


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True


class Host:
    def __init__(self, number: int):
        self.hostile = number < HOSTILE_HOSTS
        self.visits: collections.Counter[str] = collections.Counter()
        self.last_visit: dict[str, float] = {}
        self.live = [f"/live/{page}/{_FILLER}" for page in range(0 if self.hostile else LIVE_PAGES)]
        self._started = time.monotonic()
        self._ended = float("inf")
        self._lock = threading.Lock()
        serve = self._serve

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                with contextlib.suppress(OSError):
                    serve(self)

        server = _Server((f"127.0.0.{number + 1}", 0), Handler)
        self.origin = "http://{}:{}".format(*server.socket.getsockname())
        threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()

    def stop_publishing(self) -> None:
        self._ended = time.monotonic()

    def _newest(self) -> int:
        elapsed = min(time.monotonic(), self._ended) - self._started
        return int(elapsed / (HOSTILE_SECONDS if self.hostile else STORY_SECONDS))

    def stories(self) -> list[str]:
        return [f"/story/{number}" for number in range(self._newest() + 1)]

    def hostile_pages(self) -> list[str]:
        return [page for number in range(self._newest() + 1) for page in self._hostile_page(number)]

    def _hostile_page(self, story: int) -> list[str]:
        return [f"/bad/{list(KINDS)[story % len(KINDS)]}/{story}/"] if self.hostile else []

    def _page(self, path: str) -> bytes:
        match path.split("/")[1:]:
            case [""]:
                return linking(["/news", *self.live])
            case ["news"]:
                return linking([f"/story/{self._newest()}"])
            case ["story", number]:
                story = int(number)
                return linking([f"/story/{max(story - 1, 0)}", *self._hostile_page(story)])
            case ["live", *_]:
                return answer(str(time.time()).encode())
        return answer(status=404)

    def _serve(self, connection: socketserver.StreamRequestHandler) -> None:
        while len(words := connection.rfile.readline().split()) == 3:
            while connection.rfile.readline().strip():
                pass
            path = words[1].decode()
            with self._lock:
                self.visits[path] += 1
                self.last_visit[path] = time.monotonic()
            if path.startswith("/bad/"):
                for part in KINDS[path.split("/")[2]](path):
                    connection.wfile.write(part)
                return
            connection.wfile.write(self._page(path))
