"""What four shards hold, and what a URL costs in CPU when it crosses from one to another."""

import contextlib
from collections.abc import Iterator

from frontiers import cpu_seconds, frontier, url_list
from harness import Bench, Row, free_port, installed, note, server

SHARDS = 4
FLAGS = ("--keep-running", "--filter.capacity", "100k")


def run(bench: Bench) -> Iterator[Row]:
    nats = installed("nats-server")
    if not nats:
        note("nats-server is not installed")
        return
    count = bench.size(8_000_000, 2_000_000)
    urls = url_list(bench.scratch / "urls", count, 50_000)
    with frontier(bench.scratch / "alone", *FLAGS) as alone:
        alone.add(urls)
        whole, local = alone.status(), cpu_seconds(alone.process.pid) / count

    port = free_port()
    with contextlib.ExitStack() as running:
        broker = running.enter_context(server(
            [nats, "-js", "-a", "127.0.0.1", "-p", port, "-sd", bench.scratch / "nats", "-l",
             bench.scratch / "nats.log"], port))
        shards = [running.enter_context(frontier(
            bench.scratch / f"shard-{shard}", *FLAGS, "--cluster.nats", f"nats://127.0.0.1:{port}",
            "--cluster.shards", str(SHARDS), "--cluster.shard", str(shard)))
            for shard in range(SHARDS)]
        crossed = shards[0].add(urls).json()["forwarded"]
        shards[0].wait_for_queue(count)
        cpu = cpu_seconds(broker.pid) + sum(cpu_seconds(shard.process.pid) for shard in shards)
        parts = [shard.status("--this-shard") for shard in shards]

    yield Row("CPU of a new URL that crosses shards, NATS included", "µs",
              1e6 * (cpu - local * (count - crossed)) / crossed, "a local one", 1e6 * local, 0.5)
    for key, what in (("queued", "queue"), ("filter_bytes", "filter")):
        yield Row(f"The largest of four shards' part of the {what}", "%",
                  100 * max(part[key] for part in parts) / whole[key])
