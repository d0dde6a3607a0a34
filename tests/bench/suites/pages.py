"""Whole crawls of generated sites whose shapes are far from a manual's."""

import pathlib
import subprocess
import time
from collections.abc import Iterator

from harness import BLOOMFRONT, Bench, Row, installed
from manuals import serving


def linking(targets: list[str]) -> str:
    links = "".join(f'<li><a href="{target}">an item</a>\n' for target in targets)
    return f'<!doctype html><meta charset="utf-8"><ul>{links}'


def sites(bench: Bench) -> Iterator[tuple[str, dict[str, str]]]:
    """Each site's name, and its files."""
    def fan(targets: list[str], leaf: str = "leaf.html") -> dict[str, str]:
        return {"index.html": linking(targets), leaf: linking(["index.html"])}

    yield "a site of 10 pages", fan([f"leaf.html?{i}" for i in range(9)])
    markup = "".join(f'<p><span class="line" id="n{i}">some <b>source</b> text</span></p>'
                     for i in range(150_000))
    yield "10 pages of 10 MB", {**fan([f"leaf.html?{i}" for i in range(10)]), "leaf.html": markup}
    links = bench.size(100_000, 10_000)
    yield f"a page of {links:,} links, and those", fan([f"leaf.html?{i}" for i in range(links)])
    yield "5,000 URLs of 2,000 bytes", fan([f"leaf.html?{i}={'x' * 1960}" for i in range(5000)])
    yield "5,000 non-ASCII URLs", fan([f"größe.html?頁={i}" for i in range(5000)], "größe.html")


def many_hosts(bench: Bench, root: pathlib.Path, hosts: int, pages: int, https: bool) -> Row:
    with serving(root, bench.scratch, https) as site:
        # libcurl sends every name under "localhost" to loopback, without a lookup.
        origin = site.origin.replace("127.0.0.1", "h{}.site.localhost")
        seeds = site.folder / "seeds.txt"
        seeds.write_text("".join(f"{origin.format(i % hosts)}/leaf.html?{i}\n"
                                 for i in range(hosts * pages)))
        crawled = site.measure([
            BLOOMFRONT, "crawl", "--seeds", seeds, "--dir", site.output, *site.trust,
            *"--politeness.delay 0 --scope.max-depth 0 --fetch.allow-private true"
             " --output.warc false".split()])
    return Row(f"Crawl robots.txt and {pages} of the pages of {hosts:,} hosts"
               + (" over HTTPS" if https else ""), "pages/s", crawled.rate, memory=crawled.memory)


def idle_worker(bench: Bench) -> Row:
    def cpu_seconds(tasks: list[pathlib.Path]) -> float:
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    seconds = bench.size(10, 2)
    with subprocess.Popen([BLOOMFRONT, "crawl", "--keep-running", "--workers", "1", "--dir",
                           bench.scratch / "idle"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as crawl:
        try:
            time.sleep(1)
            worker = int(pathlib.Path(f"/proc/{crawl.pid}/task/{crawl.pid}/children").read_text())
            tasks = list(pathlib.Path(f"/proc/{worker}/task").glob("*/schedstat"))
            before = cpu_seconds(tasks)
            time.sleep(seconds)
            share = (cpu_seconds(tasks) - before) / seconds
            return Row("An idle worker", "% of a core", 100 * share)
        finally:
            crawl.terminate()


def run(bench: Bench) -> Iterator[Row]:
    root = bench.scratch / "site"
    root.mkdir()
    for name, files in sites(bench):
        for file, text in files.items():
            (root / file).write_text(text, encoding="utf-8")
        repeats = range(1 if "links" in name else 3)
        with serving(root, bench.scratch) as site:
            ours = min((site.bloomfront("--output.warc", "false") for _ in repeats),
                       key=lambda crawled: crawled.seconds)
            peer = min((site.wget2() for _ in repeats if installed("wget2")),
                       key=lambda crawled: crawled.seconds, default=None)
        if peer and peer.pages != ours.pages:
            raise RuntimeError(f"{name}: bloomfront found {ours.pages} pages, wget2 {peer.pages}")
        yield Row(f"Crawl {name}", "ms", ours.seconds * 1000, "wget2",
                  peer.seconds * 1000 if peer else None, None, ours.memory,
                  peer.memory if peer else None)
    hosts = bench.size(3000, 300)
    yield many_hosts(bench, root, hosts, 1, https=False)
    yield many_hosts(bench, root, 10 * hosts, 1, https=False)
    yield many_hosts(bench, root, hosts, 9, https=True)
    yield idle_worker(bench)
