"""A crawl of a news site, with one local worker and one that outlives every frontier."""

import collections
import contextlib
import gzip
import json
import os
import pathlib
import re
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator

from news_site import HOSTS, Host

LIVE_SECONDS = 15
SETTINGS = ["--expiry.rule", "2s /news$", "--expiry.rule", f"{LIVE_SECONDS}s /live/",
            "--politeness.delay", "20ms", "--politeness.max-back-off", "500ms",
            "--fetch.timeout", "2s", "--fetch.retries", "1", "--fetch.max-size", "1MB",
            "--filter.capacity", "500", "--output.warc-size", "5MB", "--output.links"]
# These grow by design.
OUTPUTS = {"crawl.jsonl", "links.tsv", "warc"}


def _archived_urls(file: pathlib.Path) -> Iterator[str]:
    with gzip.open(file) as warc:
        while warc.readline():
            fields = dict(line.decode().rstrip().split(": ", 1)
                          for line in iter(warc.readline, b"\r\n"))
            warc.seek(int(fields["Content-Length"]) + 4, os.SEEK_CUR)
            if fields["WARC-Type"] == "response":
                yield fields["WARC-Target-URI"]


class StressedCrawl:
    def __init__(self, programs: pathlib.Path, directory: pathlib.Path):
        self.hosts = [Host(number) for number in range(HOSTS)]
        self.kills: collections.Counter[str] = collections.Counter()
        self._directory = directory
        directory.mkdir()
        self._log = directory.with_suffix(".log").open("a")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._page = f"127.0.0.1:{probe.getsockname()[1]}"
        self._command = [str(programs / "bloomfront"), "crawl", "--dir", str(directory),
                         "--workers", "1", "--keep-running", "--server.http", self._page,
                         *SETTINGS, *(host.origin for host in self.hosts)]
        self._frontier = self._start(self._command)
        # With few connections it leaves work for the other.
        self._worker = self._start([str(programs / "bloomfront-worker"), "--dir", str(directory),
                                    "--connections", "1"])

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdout=self._log, stderr=self._log)

    def kill_frontier(self) -> None:
        self.check_running()
        self._frontier.kill()
        self._frontier.wait()
        self._frontier = self._start(self._command)
        self.kills["frontier"] += 1

    def kill_local_worker(self) -> None:
        pid = self._frontier.pid
        for child in pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
                self.kills["worker"] += 1

    def check_running(self) -> None:
        for process in (self._frontier, self._worker):
            if process.poll() is not None:
                raise SystemExit(f"{process!r} ended by itself; see {self._log.name}")

    def sample(self) -> dict[str, float]:
        self.check_running()
        with contextlib.suppress(OSError):  # It may be starting.
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://{self._page}/metrics", timeout=5).close()
        sample: dict[str, float] = {}
        for name, process in (("frontier", self._frontier), ("worker", self._worker)):
            proc = pathlib.Path(f"/proc/{process.pid}")
            resident = re.findall(r"VmRSS:\s*(\d+)", (proc / "status").read_text())
            sample[f"{name} memory, MB"] = sum(map(int, resident)) * 1024 / 1e6
            sample[f"{name} descriptors"] = len(os.listdir(proc / "fd"))
        size = 0
        for file in self._directory.rglob("*"):
            if file.relative_to(self._directory).parts[0] not in OUTPUTS:
                with contextlib.suppress(FileNotFoundError):
                    size += file.stat().st_size
        return sample | {"disk, MB": size / 1e6}

    def behind(self, since: float) -> list[str]:
        """The URLs that were never asked for, or that expire and were not since `since`."""
        return [host.origin + path for host in self.hosts
                for paths, earliest in ((host.stories() + host.hostile_pages(), 0.0),
                                        (["/news", *host.live], since))
                for path in paths if host.last_visit.get(path, -1) < earliest]

    def finish(self) -> list[str]:
        """Lets the crawl catch up, stops it, and returns what is wrong with its results."""
        since = time.monotonic()
        while self.behind(since) and time.monotonic() < since + 120:
            time.sleep(1)
        faults = [f"not fetched: {url[:60]}" for url in self.behind(since)]
        time.sleep(15)  # For the retries of the last hostile pages.
        subprocess.run([self._command[0], "stop", "--dir", self._directory], stdout=self._log)
        faults += [f"{process!r} did not exit 0" for process in (self._frontier, self._worker)
                   if process.wait(60) != 0]
        return faults + list(self._faults_in_files())

    def _faults_in_files(self) -> Iterator[str]:
        outcomes = collections.defaultdict(list)
        with (self._directory / "crawl.jsonl").open() as lines:
            for record in map(json.loads, lines):
                outcomes[record["url"]].append(record["outcome"])
        archived = {url for file in self._directory.glob("warc/*") for url in _archived_urls(file)}
        for host in self.hosts:
            for url in (host.origin + path for path in host.stories()):
                if outcomes[url] != ["fetched"] or url not in archived:
                    yield f"{url}: recorded as {outcomes[url]}, archived: {url in archived}"
            for url in (host.origin + path for path in host.hostile_pages()):
                if len(outcomes[url]) != 1:
                    yield f"{url}: recorded as {outcomes[url]}"
        # Each host has one fetch in flight at most.
        if self.repeats() > self.kills.total() * HOSTS:
            yield f"{self.repeats()} stories were fetched again, more than were in flight"

    def repeats(self) -> int:
        return sum(max(host.visits[path] - 1, 0) for host in self.hosts for path in host.stories())

    def close(self) -> None:
        for process in (self._frontier, self._worker):
            process.kill()
            process.wait()
        self._log.close()
