"""A frontier process to measure, and lists of URLs to give it."""

import contextlib
import os
import pathlib
import re
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from harness import BLOOMFRONT, Timing, program, timed


def url_list(path: pathlib.Path, count: int, hosts: int, *, first: int = 0,
             repeats: bool = False) -> pathlib.Path:
    timed([program("frontier_urls"), first, count, hosts, *["repeat"] * repeats], stdout=path)
    return path


def peak_memory(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", pathlib.Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) * 1024


def cpu_seconds(pid: int) -> float:
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Frontier:
    def __init__(self, directory: pathlib.Path, flags: tuple[str, ...]) -> None:
        self.directory = directory
        self.process = subprocess.Popen([BLOOMFRONT, "frontier", "--dir", directory, *flags],
                                        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert self.process.stderr
        while not (line := self.process.stderr.readline()).startswith(b"Listening"):
            if not line:
                raise RuntimeError(f"the frontier on {directory} did not start")

    def add(self, urls: pathlib.Path) -> Timing:
        return timed([BLOOMFRONT, "add", urls, "--dir", self.directory, "--json"])

    def status(self, *flags: str) -> Any:
        return timed([BLOOMFRONT, "status", "--dir", self.directory, "--json", *flags]).json()

    def wait_for_queue(self, queued: int) -> None:
        deadline = time.monotonic() + 120
        while self.status()["queued"] < queued:
            if time.monotonic() > deadline:
                raise RuntimeError(f"the queue did not reach {queued}")
            time.sleep(0.2)


@contextlib.contextmanager
def frontier(directory: pathlib.Path, *flags: str) -> Iterator[Frontier]:
    """Runs one for the length of a `with` block, and then kills it as a crash would."""
    running = Frontier(directory, flags)
    try:
        yield running
    finally:
        running.process.kill()
        running.process.communicate()
