"""Durable per-host queues, filled and drained, beside Redis with an append-only file."""

import pathlib
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence

from frontiers import frontier, peak_memory, url_list
from harness import Bench, Row, free_port, installed, program, server, timed

INTAKE = b"""for i = 1, #ARGV, 2 do
  if redis.call('SADD', 'seen', ARGV[i + 1]) == 1 then redis.call('RPUSH', ARGV[i], ARGV[i + 1]) end
end"""


def write_commands(path: pathlib.Path, commands: Iterable[Sequence[bytes]]) -> pathlib.Path:
    with path.open("wb") as file:
        for words in commands:
            file.write(b"*%d\r\n" % len(words))
            file.writelines(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)
    return path


def host_of(url: bytes) -> bytes:
    return url.split(b"/", 3)[2]


def intake_commands(urls: list[bytes]) -> Iterator[list[bytes]]:
    for first in range(0, len(urls), 1000):
        pairs = [word for url in urls[first:first + 1000] for word in (host_of(url), url)]
        yield [b"EVAL", INTAKE, b"0", *pairs]


def in_redis(bench: Bench, path: pathlib.Path, pop: bool) -> tuple[float, int] | None:
    """The rate of taking the list in, or of popping it afterwards, and the peak memory."""
    if not installed("redis-server"):
        return None
    urls = path.read_bytes().split()
    data = bench.scratch / "redis"
    data.mkdir()
    port = free_port()
    pipe = ["redis-cli", "-p", str(port), "--pipe"]
    with server(["redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", data,
                 "--appendonly", "yes", "--save", ""], port) as redis:
        timing = timed(pipe, stdin=write_commands(data / "in", intake_commands(urls)))
        if pop:
            pops = ([b"LPOP", host_of(url)] for url in urls)
            timing = timed(pipe, stdin=write_commands(data / "in", pops))
        memory = peak_memory(redis.pid)
        subprocess.run([*pipe[:3], "shutdown", "nosave", "now"], check=True)
    shutil.rmtree(data)
    return len(urls) / timing.seconds, memory


def intake(bench: Bench, count: int, hosts: int, target: float | None) -> Row:
    urls = url_list(bench.scratch / "urls", count, hosts, repeats=True)
    with frontier(bench.scratch / f"add-{count}-{hosts}", "--keep-running") as ours:
        rate, memory = count / ours.add(urls).seconds, peak_memory(ours.process.pid)
    peer, peer_memory = (in_redis(bench, urls, False) if target else None) or (None, None)
    return Row(f"add {count:,} URLs, half new, on {hosts:,} hosts", "URLs/s", rate,
               "Redis set and lists" if target else "", peer, target, memory, peer_memory)


def lease_rate(bench: Bench, urls: pathlib.Path, count: int) -> float:
    worker = program("instant_worker")
    with frontier(bench.scratch / "leases", "--seeds", str(urls), "--politeness.delay", "0",
                  "--politeness.robots", "false") as ours:
        ours.wait_for_queue(count)
        timing = timed([worker, ours.directory])
    shutil.rmtree(ours.directory)
    assert timing.json()["reported"] == count
    return count / timing.seconds


def leases(bench: Bench, count: int, target: float | None) -> Row:
    urls = url_list(bench.scratch / "urls", count, 100_000)
    ours, peers = [], []
    for _ in range(bench.size(3, 1) if target else 1):  # In turns, as a busy moment hurts both.
        ours.append(lease_rate(bench, urls, count))
        if target and (peer := in_redis(bench, urls, True)):
            peers.append(peer[0])
    return Row(f"Lease and report {count:,} URLs on 100,000 hosts", "URLs/s", max(ours),
               "Redis pops, pipelined" if target else "", max(peers, default=None), target)


def run(bench: Bench) -> Iterator[Row]:
    yield intake(bench, 2_000_000, 50_000, 4)
    yield leases(bench, 1_000_000, 2)
    if not bench.quick:
        yield intake(bench, 20_000_000, 50_000, None)
        yield intake(bench, 2_000_000, 1, None)
        yield leases(bench, 10_000_000, None)
