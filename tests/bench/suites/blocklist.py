"""A list of 10 million hosts: compiling it, checking against it, and what it costs a crawl."""

import pathlib
import re
import statistics
from collections.abc import Iterator

from harness import BLOOMFRONT, Bench, Row, installed, note, timed
from manuals import MANUALS, Site, serving

EXACT_CHECK = "NR == FNR { listed[$0]; next } $0 in listed"


def write_hosts(path: pathlib.Path, numbers: range) -> pathlib.Path:
    with path.open("w") as file:
        file.writelines(f"{'' if n % 3 else 'login.'}bad-site-{n}.example\n" for n in numbers)
    return path


def write_broad_site(root: pathlib.Path, pages: int) -> pathlib.Path:
    """Pages of 25 kB. Of each one's 100 links, 20 lead to hosts that no other page names."""
    root.mkdir()
    for page in range(pages):
        links = [f"{(page * 80 + i) % pages}.html" for i in range(80)]
        links += [f"https://www.site-{page}-{i}.example/story" for i in range(20)]
        text = "".join(f'<p>{"words " * 35}<a href="{link}">more</a></p>\n' for link in links)
        (root / f"{page}.html").write_text(text)
    (root / "index.html").symlink_to("0.html")
    return root


def crawl_cost(work: str, site: Site, compiled: pathlib.Path, repeats: int) -> Row:
    # Every link is in the span and so meets the list, but only the local site is fetched.
    flags = ["--output.warc", "false", "--scope.span", "any",
             "--scope.include", f"^{re.escape(site.origin)}/"]
    listed, plain = [], []
    for _ in range(repeats):  # In turns, so that a busy moment hurts both alike.
        listed.append(site.bloomfront(*flags, "--scope.blocklist", str(compiled)).rate)
        plain.append(site.bloomfront(*flags).rate)
    return Row(work, "pages/s", statistics.median(listed), "no blocklist",
               statistics.median(plain), 0.95)


def run(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000_000, 1_000_000)
    hosts = write_hosts(bench.scratch / "hosts", range(count))
    compiled = bench.scratch / "hosts.bfb"
    built = timed([BLOOMFRONT, "blocklist", "build", hosts, "-o", compiled])
    yield Row(f"blocklist build, {count:,} hosts", "s", built.seconds, memory=built.memory)

    asked = write_hosts(bench.scratch / "asked", range(0, 2 * count, 2))
    ours = timed([BLOOMFRONT, "blocklist", "check", compiled, asked], stdout=bench.scratch / "out")
    peer = (timed(["gawk", EXACT_CHECK, hosts, asked], stdout=bench.scratch / "out")
            if installed("gawk") else None)
    yield Row(f"blocklist check, {count:,} hosts, half listed", "s", ours.seconds, "gawk",
              peer.seconds if peer else None, None, ours.memory, peer.memory if peer else None)

    broad = write_broad_site(bench.scratch / "broad", bench.size(20_000, 2000))
    for name, root in (("the OpenJDK manual", MANUALS["OpenJDK"]), ("a broad site", broad)):
        if not root.exists():
            note(f"{name} is not installed")
            continue
        with serving(root, bench.scratch) as site:
            yield crawl_cost(f"Crawl {name} with {count:,} hosts blocked", site, compiled,
                             bench.size(11, 1))
