"""A worker's side of the protocol: sessions, heartbeats and acknowledged reports."""

import contextlib
import os
import queue
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

import zmq

from .connection import Connection, FrontierError, NoAnswer, wire
from .guard import Refused, Unreachable

# Takes a Lease and the FetchSettings, and returns a Report.
Fetch = Callable[[Any, Any], Any]

# Two of these stay under the frontier's limit on a message.
_REPORT_BYTES = 30_000_000
_HELLO_SECONDS = 2


def _outcome_of(error: Exception) -> str:
    if isinstance(error, socket.gaierror):
        return "NO_NETWORK" if error.errno == socket.EAI_AGAIN else "NO_SUCH_HOST"
    if isinstance(error, Refused):
        return "REFUSED"
    return "UNREACHABLE" if isinstance(error, Unreachable) else "BROKEN"


class _Session:
    def __init__(self, welcome: Any, greeted_at: float):
        self.welcome = welcome
        self.holding: dict[int, Any] = {}  # By lease: its Report, or None while it is fetched.
        self.last_work = 0
        self.exchange: int | None = None  # The id of the one that awaits its answer.
        self.carried: list[int] = []  # The leases that it reports.
        self.sent_at = float("-inf")
        self.unanswered: dict[int, float] = {}  # By Exchange: when it was sent.
        # When the last answered request was sent. An answer may have been long on its way.
        self.alive_at = greeted_at

    def reports(self) -> list[Any]:
        """As many as fit in one Exchange."""
        ready, size = [], 0
        for report in self.holding.values():
            if report is not None and size < _REPORT_BYTES:
                ready.append(report)
                size += report.ByteSize()
        return ready


class Worker:
    """Calls `fetch` for each lease, from up to `threads` threads at once.

    The Report's `lease` and `ms` are filled in. An Exception becomes the Report of a failed fetch;
    SystemExit ends the worker, whose leases go to others.
    """

    def __init__(self, connection: Connection, fetch: Fetch, threads: int = 16, name: str = ""):
        self._connection = connection
        self._fetch = fetch
        self._threads = threads
        self._name = name or f"python {socket.gethostname()}:{os.getpid()}"
        self._results: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._bell, self._ringer = socket.socketpair()

    def run(self, patience: float = 600) -> None:
        """Works until the crawl ends.

        Raises FrontierError if the keys are refused, or after `patience` seconds alone.
        """
        while session := self._greet(patience):
            try:
                if self._serve(session):
                    return
            except BaseException:
                self._connection.socket.linger = 1000
                self._send_exchange(session, leaving=True)
                raise
            self._connection.reconnect()

    def _greet(self, patience: float) -> _Session | None:
        """None if the crawl has ended."""
        deadline = time.monotonic() + patience
        while True:
            sent_at = time.monotonic()
            try:
                reply = self._connection.call(_HELLO_SECONDS, hello={"name": self._name.encode()})
            except NoAnswer:
                if time.monotonic() > deadline:
                    raise
                continue
            if reply.work.finished:
                return None
            if reply.HasField("welcome"):
                return _Session(reply.welcome, sent_at)
            if reply.error.code != wire.Error.UNAVAILABLE or time.monotonic() > deadline:
                raise FrontierError(reply.error.message.decode(errors="replace"))
            time.sleep(0.5)

    def _serve(self, session: _Session) -> bool:
        """True when the crawl has ended, False when the session is lost."""
        heartbeat = session.welcome.heartbeat_ms / 1000
        poller = zmq.Poller()
        poller.register(self._connection.socket, zmq.POLLIN)
        poller.register(self._bell.fileno(), zmq.POLLIN)
        while time.monotonic() - session.alive_at < session.welcome.give_up_ms / 1000:
            while (reply := self._connection.receive()) is not None:
                if reply.work.finished:
                    return True
                if reply.HasField("error") and reply.id == session.exchange:
                    if reply.error.code == wire.Error.UNKNOWN_SESSION:
                        return False
                    if reply.error.code != wire.Error.UNAVAILABLE:
                        raise FrontierError(reply.error.message.decode(errors="replace"))
                elif reply.HasField("work") and reply.work.session == session.welcome.session:
                    self._take_work(session, reply)
            self._collect_results(session)
            if (time.monotonic() >= session.sent_at + heartbeat
                    or (session.exchange is None and session.reports())):
                self._send_exchange(session)
            poller.poll(int(max(session.sent_at + heartbeat - time.monotonic(), 0) * 1000) + 1)
        return False

    def _send_exchange(self, session: _Session, leaving: bool = False) -> None:
        reports = session.reports()
        session.carried = [report.lease for report in reports]
        session.sent_at = time.monotonic()
        session.exchange = self._connection.send(exchange=wire.Exchange(
            session=session.welcome.session, reports=reports, capacity=self._threads,
            holding=session.holding, last_work=session.last_work, leaving=leaving))
        if session.exchange is not None:
            session.unanswered[session.exchange] = session.sent_at

    def _take_work(self, session: _Session, reply: Any) -> None:
        # Work that comes unasked does not show that the frontier hears us.
        session.alive_at = session.unanswered.pop(reply.id, session.alive_at)
        if reply.id == session.exchange:
            for lease_id in session.carried:
                del session.holding[lease_id]
            session.exchange = None
        if reply.work.number <= session.last_work:
            return
        session.last_work = reply.work.number
        for lease in reply.work.leases:
            session.holding[lease.id] = None
            threading.Thread(target=self._run_lease, args=(lease, session.welcome.settings),
                             daemon=True).start()

    def _collect_results(self, session: _Session) -> None:
        with contextlib.suppress(BlockingIOError):
            self._bell.recv(4096, socket.MSG_DONTWAIT)
        while not self._results.empty():
            result = self._results.get()
            if isinstance(result, BaseException):
                raise result
            if result.lease in session.holding:  # Otherwise it is from a lost session.
                session.holding[result.lease] = result

    def _run_lease(self, lease: Any, settings: Any) -> None:
        start = time.monotonic()
        try:
            try:
                report = self._fetch(lease, settings)
            except Exception as error:
                reason = str(error) or type(error).__name__
                report = wire.Report(outcome=_outcome_of(error),
                                     reason=reason.encode(errors="replace"))
            if len(report.links) > _REPORT_BYTES:
                report.links = report.links[:report.links.rfind(b"\n", 0, _REPORT_BYTES) + 1]
                report.cut = True
            report.lease = lease.id
            report.ms = int((time.monotonic() - start) * 1000)
            self._results.put(report)
        except BaseException as error:
            self._results.put(error)
        self._ringer.send(b"!")
