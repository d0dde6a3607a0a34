"""How near a crawl of many slow hosts comes to the rate that politeness allows."""

from collections.abc import Iterator

from harness import Bench, Row, program, timed


def run(bench: Bench) -> Iterator[Row]:
    rates = timed([program("polite_rate"), 1000, bench.size(15, 4)]).json()
    yield Row("Crawl 1,000 slow hosts, 8 workers, default delay", "requests/s", rates["rate"],
              "the polite limit", rates["allowed"], target=0.9)
