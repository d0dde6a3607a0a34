"""A million expiring URLs that all fall due at once, through the core and the store."""

import json
from collections.abc import Iterator

from harness import Bench, Row, program, timed


def run(bench: Bench) -> Iterator[Row]:
    urls, turnovers = 1_000_000, bench.size(3, 1)
    timing = timed([program("turnover_bench"), bench.scratch / "crawl", urls, turnovers])
    rounds = [json.loads(line) for line in timing.output.splitlines()]
    yield Row("A million URLs due at once: the longest wait for a lease", "ms",
              1000 * max(each["longest_batch"] for each in rounds[1:]), "the bound", 100, 1,
              timing.memory)
    yield Row("Expire, lease and reschedule", "URLs/s", urls * len(rounds) / timing.seconds)
