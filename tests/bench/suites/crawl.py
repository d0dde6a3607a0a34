"""Whole crawls of Debian's manuals, pages discarded, from the command's start to its exit."""

from collections.abc import Iterator

from harness import Bench, Row, installed, note, program
from manuals import MANUALS, Site, serving


def compare(work: str, site: Site, repeats: int, target: float | None) -> Iterator[Row]:
    ours, peers, limits = [], [], []
    bare_curl = [program("bare_curl"), *([site.certificate] if site.certificate else [])]
    urls = site.folder / "urls.txt"
    for _ in range(repeats):  # In turns, so that a busy moment hurts all alike.
        ours.append(site.bloomfront("--output.warc", "false"))
        if installed("wget2"):
            peers.append(site.wget2())
        urls.write_text("".join(f"{site.origin}{path}\n" for path in ours[0].targets))
        limits.append(site.measure(bare_curl, stdin=urls))
    best = max(ours, key=lambda crawled: crawled.rate)
    peer = max(peers, key=lambda crawled: crawled.rate, default=None)
    if peer and peer.pages != best.pages:
        note(f"{work}: bloomfront found {best.pages} pages and wget2 {peer.pages}")
    yield Row(f"{work} ({best.pages:,} pages)", "pages/s", best.rate, "wget2",
              peer.rate if peer else None, target, best.memory, peer.memory if peer else None)
    yield Row(f"{work}, against the limit", "pages/s", best.rate, "bare libcurl",
              max(crawled.rate for crawled in limits))


def run(bench: Bench) -> Iterator[Row]:
    for name, root in list(MANUALS.items())[:bench.size(4, 3)]:
        if not root.exists():
            note(f"the {name} manual is not installed")
            continue
        repeats = {"OpenJDK": bench.size(3, 1), "Rust": 3}.get(name, bench.size(7, 3))
        with serving(root, bench.scratch) as site:
            yield from compare(f"Crawl the {name} manual", site, repeats, 2)
        if name == "OpenJDK" and not bench.quick:
            with serving(root, bench.scratch, https=True) as site:
                yield from compare(f"Crawl the {name} manual over HTTPS", site, 3, None)
