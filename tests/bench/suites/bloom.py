"""Test-and-insert from URL text at 1e-6, beside Boost.Bloom and a set of strings."""

import pathlib
import subprocess
from collections.abc import Iterator, Mapping
from typing import Any

from harness import BUILD, Bench, Row, installed, note, program, timed

BOOST = BUILD / "peers" / "boost"


def fetch_boost() -> None:
    """Debian 12's Boost is too old to have Boost.Bloom."""
    micromamba = installed("micromamba")
    if BOOST.exists() or not micromamba:
        return
    subprocess.run([micromamba, "create", "-qy", "-p", BOOST, "-c", "conda-forge",
                    "libboost-headers>=1.89"], stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", BUILD], stdout=subprocess.DEVNULL, check=True)


def measure(binary: pathlib.Path, contender: str, urls: int, rounds: int = 1, probes: int = 0,
            env: Mapping[str, str] | None = None) -> Any:
    return timed([binary, contender, urls // 2, rounds, probes], env=env).json()


def beside(work: str, ours: Any, name: str = "", peer: Any = None,
           target: float | None = None) -> Row:
    return Row(f"test-and-insert, {work}", "ns", ours["ns"], name, peer and peer["ns"], target,
               ours["bytes"], peer and peer["bytes"])


def run(bench: Bench) -> Iterator[Row]:
    fetch_boost()
    binary = program("bloom_bench")
    layouts = [name for name in timed([binary]).output.split() if name.startswith("boost:")]
    medium = bench.size(20_000_000, 1_000_000)
    large = 5 * medium

    # Every layout is tried in cache and at the medium size; the two fastest go on to the large one.
    for urls, rounds, target in ((100_000, bench.size(40, 5), 1), (medium, 1, 1.5), (large, 1, 2)):
        work = f"{urls:,} URLs"
        probes = medium if urls == large else 0
        ours = measure(binary, "blocked", urls, rounds, probes)
        if not layouts:
            yield beside(work, ours, "Boost.Bloom")
            continue
        results = {name: measure(binary, name, urls, rounds, probes) for name in layouts}
        ranked = sorted(results, key=lambda name: float(results[name]["ns"]))
        best, name = results[ranked[0]], ranked[0].replace("boost:", "Boost.Bloom ")
        yield beside(work, ours, name, best, target)
        if urls == medium:
            layouts = ranked[:2]
            yield beside(work, ours, f"{name}, given huge pages", measure(
                binary, ranked[0], urls, env={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}))
        if urls == large:
            note(f"bloom: false matches in {probes:,} new URLs: ours {ours['false_matches']}, "
                 f"Boost.Bloom's {best['false_matches']}")
            yield beside(work, ours, f"{name}, bulk calls",
                         measure(binary, ranked[0].replace("boost:", "bulk:"), urls))

    work = f"{medium:,} URLs"
    yield beside(f"{work}, the growing gate", measure(binary, "gate", medium),
                 "std::unordered_set<std::string>", measure(binary, "strings", medium))
    for contender, how in (("portable", "without AVX2"), ("single", "one key a call"),
                           ("classic", "classic layout")):
        yield beside(f"{work}, {how}", measure(binary, contender, medium))
