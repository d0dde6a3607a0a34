"""A backlog of 50 million URLs on a million hosts: memory, intake as it grows, and a restart."""

import shutil
import time
from collections.abc import Iterator

from frontiers import frontier, peak_memory, url_list
from harness import Bench, Row, note

PARTS = 10


def run(bench: Bench) -> Iterator[Row]:
    count, hosts = bench.size(50_000_000, 2_000_000), bench.size(1_000_000, 100_000)
    if shutil.disk_usage(bench.scratch).free < 200 * count:
        note(f"the backlog needs {200 * count // 10**9} GB of free disk")
        return
    part = count // PARTS
    directory = bench.scratch / "backlog"
    # Under a random seed the filter would wrongly drop one of these URLs in 3% of the runs.
    flags = ("--keep-running", "--filter.seed", "1")
    with frontier(directory, *flags) as first:
        seconds = [first.add(url_list(bench.scratch / "urls", part, hosts, first=i * part)).seconds
                   for i in range(PARTS)]
        memory, before = peak_memory(first.process.pid), first.status()
    note(f"seconds a part: {', '.join(f'{value:.1f}' for value in seconds)}")
    start = time.perf_counter()
    with frontier(directory, *flags) as second:
        after = second.status()
        restart = time.perf_counter() - start
    if not count == before["admitted"] == before["queued"] == after["queued"]:
        raise RuntimeError(f"of {count} URLs, {before['admitted']} were admitted and "
                           f"{before['queued']} queued, then {after['queued']} after the restart")

    work = f"Queue {count:,} URLs on {hosts:,} hosts"
    yield Row(f"{work}: the last tenth", "URLs/s", part / seconds[-1], "the first tenth",
              part / seconds[0], 0.5)
    yield Row(f"{work}: peak memory beside the filter", "MB",
              (memory - before["filter_bytes"]) / 1e6, "the bound", 500, 1, memory)
    yield Row(f"{work}: restart after kill -9", "s", restart, "the intake", sum(seconds), 20)
    disk = sum(file.stat().st_size for file in directory.rglob("*") if file.is_file())
    yield Row(f"{work}: disk", "bytes a URL", disk / count)
