"""What a suite is made of. A module in suites/ defines `run(bench: Bench) -> Iterator[Row]`."""

import contextlib
import dataclasses
import json
import os
import pathlib
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BLOOMFRONT = BUILD / "bin" / "bloomfront"
WORKER = BUILD / "bin" / "bloomfront-worker"

Command = Sequence[str | pathlib.Path | int]


@dataclasses.dataclass(frozen=True)
class Row:
    """One measurement. A unit that ends in "/s" is a rate; for any other, less is better."""

    work: str
    unit: str
    ours: float
    peer_name: str = ""
    peer: float | None = None  # None with a name: the peer is missing.
    target: float | None = None  # The least ratio that counts as met.
    memory: float | None = None  # Bytes.
    peer_memory: float | None = None

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer."""
        if self.peer is None:
            return None
        more, less = (self.ours, self.peer) if self.unit.endswith("/s") else (self.peer, self.ours)
        return more / less if less else float("inf")


@dataclasses.dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float  # With the children that it waited for.
    memory: int  # Peak resident bytes of its largest process.
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


@dataclasses.dataclass(frozen=True)
class Bench:
    quick: bool  # Use small inputs: a few seconds a suite.
    scratch: pathlib.Path  # Empty, and removed after the suite.

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full


def program(name: str) -> pathlib.Path:
    """Builds tests/bench/NAME.cpp."""
    built = subprocess.run(["ninja", "-C", BUILD, name], capture_output=True, text=True)
    if built.returncode != 0:
        raise RuntimeError(f"{name} does not build:\n{built.stdout}{built.stderr}")
    return BUILD / "tests" / name


def installed(name: str) -> str | None:
    """The path of a peer, or None if it is missing."""
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


def timed(command: Command, *, stdin: pathlib.Path | None = None,
          stdout: pathlib.Path | None = None, env: Mapping[str, str] | None = None,
          repeats: int = 1, before: Callable[[], object] = lambda: None,
          statuses: Sequence[int] = (0,)) -> Timing:
    """The fastest of `repeats` runs, each after an untimed `before()`.

    Output is kept in the result unless `stdout` names a file for it.
    """
    words = [str(word) for word in command]
    timings = []
    for _ in range(repeats):
        before()
        with contextlib.ExitStack() as files:
            usage = files.enter_context(tempfile.NamedTemporaryFile("r"))
            source = files.enter_context(open(stdin or os.devnull, "rb"))
            sink = files.enter_context(open(stdout, "wb")).fileno() if stdout else subprocess.PIPE
            start = time.perf_counter()
            # A child of this process would start with the interpreter's peak memory as its own.
            done = subprocess.run(["/usr/bin/time", "-qf", "%U %S %M", "-o", usage.name, *words],
                                  stdin=source, stdout=sink, stderr=subprocess.PIPE,
                                  env={**os.environ, **(env or {})}, text=True, errors="replace")
            seconds = time.perf_counter() - start
            if done.returncode not in statuses:
                raise RuntimeError(
                    f"{shlex.join(words)} exited with {done.returncode}:\n{done.stderr[-2000:]}")
            user, system, kibibytes = map(float, usage.read().split())
        timings.append(Timing(seconds, user + system, int(kibibytes) * 1024, done.stdout or ""))
    return min(timings, key=lambda timing: timing.seconds)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def server(command: Command, port: int) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a server for the length of a `with` block, which starts once its port is open."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 30
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not open port {port}")
                time.sleep(0.02)
            yield process
        finally:
            process.terminate()


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
