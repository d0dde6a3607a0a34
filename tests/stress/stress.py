"""Runs two crawls with expiry, hostile pages and random kills, and checks that they lose nothing
and that memory, disk and descriptors stay level.

Both lose a worker now and then. One loses its frontier too; the other keeps it, since a restart
would hide a leak.
"""

import argparse
import contextlib
import pathlib
import random
import shutil
import sys
import tempfile
import time

from stressed_crawl import StressedCrawl

SAMPLE_SECONDS = 2
# A figure is level if its peak in the last third is within this much of its peak before.
LEVEL_FACTOR, LEVEL_SLACK = 1.1, 4

Samples = list[dict[str, float]]


def stress(steady: StressedCrawl, killed: StressedCrawl, seconds: float,
           chance: random.Random) -> tuple[Samples, Samples]:
    samples: tuple[Samples, Samples] = [], []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(chance.uniform(0, 2 * SAMPLE_SECONDS))
        for crawl, taken in zip((steady, killed), samples):
            taken.append(crawl.sample())
            if chance.random() < 0.1:
                crawl.kill_local_worker()
        if chance.random() < 0.1:
            killed.kill_frontier()
            while chance.random() < 0.3:  # Again, while it recovers.
                time.sleep(chance.uniform(0, 0.1))
                killed.kill_frontier()
    return samples


def report(name: str, crawl: StressedCrawl, samples: Samples) -> list[str]:
    """Prints the crawl's figures, and returns its faults."""
    faults = crawl.finish()
    print(f"\n{name}: {sum(host.visits.total() for host in crawl.hosts):,} requests, "
          f"{sum(len(host.stories()) for host in crawl.hosts):,} stories "
          f"({crawl.repeats()} fetched again), "
          f"{sum(len(host.hostile_pages()) for host in crawl.hosts):,} hostile pages, "
          f"{crawl.kills['frontier']} kills of the frontier, {crawl.kills['worker']} of a worker")
    print(f"{'peak in each third':<24}{1:>8}{2:>8}{3:>8}")
    for figure in samples[0]:
        peaks = [max(sample[figure] for index, sample in enumerate(samples)
                     if 3 * index // len(samples) == third) for third in range(3)]
        print(f"{figure:<24}" + "".join(f"{peak:>8.0f}" for peak in peaks))
        if peaks[2] > LEVEL_FACTOR * max(peaks[:2]) + LEVEL_SLACK:
            faults.append(f"not level: {figure}")
    return [f"{name}: {fault}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stress", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30,
                        help="in much less than 30 the store's buffers are still filling")
    parser.add_argument("--seed", type=int, default=1, help="of the kills")
    parser.add_argument("--programs", type=pathlib.Path, help="the folder of both programs",
                        default=pathlib.Path(__file__).resolve().parents[2] / "build/bin")
    options = parser.parse_args()
    scratch = pathlib.Path(tempfile.mkdtemp(prefix="bloomfront-stress-"))
    print(f"Crawling in {scratch}, which is kept if there is a fault.", flush=True)
    with (contextlib.closing(StressedCrawl(options.programs, scratch / "steady")) as steady,
          contextlib.closing(StressedCrawl(options.programs, scratch / "killed")) as killed):
        samples = stress(steady, killed, options.minutes * 60, random.Random(options.seed))
        for host in steady.hosts + killed.hosts:
            host.stop_publishing()
        faults = report("steady", steady, samples[0]) + report("killed", killed, samples[1])
    if faults:
        sys.exit("\n".join([f"\n{len(faults)} faults:", *faults[:40]]))
    shutil.rmtree(scratch)
    print("\nNothing was lost, and every figure is level.")


if __name__ == "__main__":
    main()
