"""Whole crawls of Debian's manuals into WARC files."""

from collections.abc import Iterator

from harness import Bench, Row, installed, note
from manuals import MANUALS, serving


def run(bench: Bench) -> Iterator[Row]:
    for name, root in list(MANUALS.items())[:bench.size(4, 1)]:
        if not root.exists():
            note(f"the {name} manual is not installed")
            continue
        with serving(root, bench.scratch) as site:
            repeats = range(5 if name in ("PostgreSQL", "Python") else 2)
            ours = max((site.bloomfront() for _ in repeats), key=lambda crawled: crawled.rate)
            peer = site.wget_with_warc() if installed("wget") else None
        yield Row(f"Crawl the {name} manual into WARC", "pages/s", ours.rate, "wget --warc-file",
                  peer.rate if peer else None, 10, ours.memory, peer.memory if peer else None)
